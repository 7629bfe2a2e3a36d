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

/* For a zeroed record, whose address is its handle. It has no device address yet. */
VkResult accel_struct_init(Device *device, AccelStruct *accel_struct, VkAccelerationStructureTypeKHR type,
                           VkDeviceSize size);
void accel_struct_finish(Device *device, AccelStruct *accel_struct);

#endif
