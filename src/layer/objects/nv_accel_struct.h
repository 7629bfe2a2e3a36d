/* The BLASes and TLASes of VK_NV_ray_tracing. The application binds memory to them, so each has a buffer of
 * ours. */
#ifndef COPPICE_LAYER_OBJECTS_NV_ACCEL_STRUCT_H
#define COPPICE_LAYER_OBJECTS_NV_ACCEL_STRUCT_H

#include "layer/objects/accel_struct.h"

/* The record starts with an AccelStruct, so its handle serves wherever the layer takes a KHR one. */
static inline VkAccelerationStructureKHR khr_handle_of(VkAccelerationStructureNV handle)
{
    return (VkAccelerationStructureKHR)handle;
}

/* A build must have the flags that its destination was created with, for which the sizes of its memory and
 * scratch were reported. This gives it those, and makes it no update unless they allow one. */
void nv_accel_struct_fit_build(VkAccelerationStructureNV destination,
                               VkBuildAccelerationStructureFlagsNV *flags, VkBool32 *update);

#endif
