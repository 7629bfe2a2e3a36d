#ifndef COPPICE_LAYER_ACCELERATION_STRUCTURE_H
#define COPPICE_LAYER_ACCELERATION_STRUCTURE_H

#include "layer/device.h"

/* What a VkAccelerationStructureKHR points to. */
typedef struct Structure {
    VkDeviceAddress address; /* 0 until its buffer has memory */
    VkDeviceSize offset, size;
    Cell *cell; /* holds the address, for descriptors; a bottom level has none */

    /* Its place among the structures that wait for one buffer's memory. */
    struct Buffer *awaited;
    struct Structure *prev, *next;
} Structure;

static inline Structure *structure_of(VkAccelerationStructureKHR handle)
{
    return (Structure *)(uintptr_t)handle;
}

void structure_settle(Structure *structure, VkDeviceAddress buffer_address);

/* The storage buffer that stands for a structure, or for a null handle, in a descriptor. */
VkDescriptorBufferInfo structure_descriptor(const Device *device, VkAccelerationStructureKHR handle);

#endif
