#ifndef COPPICE_LAYER_OBJECTS_ACCEL_STRUCT_H
#define COPPICE_LAYER_OBJECTS_ACCEL_STRUCT_H

#include "layer/device/suballocator.h"
#include "layer/objects/buffer.h"

/* What a VkAccelerationStructureKHR points to. */
typedef struct AccelStruct {
    BufferRange range;
    Suballocation *descriptor_data; /* holds the address, for shaders to read; a BLAS has none */
} AccelStruct;

static inline AccelStruct *accel_struct_of(VkAccelerationStructureKHR handle)
{
    return (AccelStruct *)(uintptr_t)handle;
}

#endif
