/* Small ranges of mapped device memory, for the address behind a TLAS descriptor or for a pool's queries. */
#ifndef COPPICE_LAYER_DEVICE_SUBALLOCATOR_H
#define COPPICE_LAYER_DEVICE_SUBALLOCATOR_H

#include "layer/device/device.h"

/* Its offset suits a storage buffer descriptor. */
typedef struct Suballocation {
    VkBuffer buffer;
    VkDeviceSize offset;
    VkDeviceAddress address;
    void *mapped;
    unsigned size_log2;
    struct Suballocation *next_free, *next_created;
} Suballocation;

VkResult suballocator_init(Device *device);
/* Frees every range too. */
void suballocator_finish(Device *device);

/* The range is zeroed. */
VkResult suballocate(Device *device, VkDeviceSize size, Suballocation **range);
/* `range` may be NULL. */
void suballocation_free(Device *device, Suballocation *range);

#endif
