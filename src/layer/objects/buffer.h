/* Buffers that may hold acceleration structures, and the device addresses of ranges in them. */
#ifndef COPPICE_LAYER_OBJECTS_BUFFER_H
#define COPPICE_LAYER_OBJECTS_BUFFER_H

#include "layer/device/device.h"

/* An acceleration structure may be created before its buffer is bound, so the address may come later. */
typedef struct BufferRange {
    VkDeviceSize offset, size;
    VkDeviceAddress address; /* 0 until the buffer is bound */
    void *address_copy;      /* where the address is written too, or NULL */

    /* Its place in the list of a buffer that is not yet bound. */
    struct Buffer *unbound_buffer;
    struct BufferRange *prev, *next;
} BufferRange;

VkResult buffers_init(Device *device);
void buffers_finish(Device *device);

/* Of any buffer that has memory, on a device with VK_NV_ray_tracing. 0 for an external one that the driver
 * could not share with an address. */
VkDeviceAddress buffer_address_of(Device *device, VkBuffer handle);

/* An acceleration structure's address is its buffer's plus its offset, and must be a multiple of 256. */
void align_for_accel_structs(VkMemoryRequirements *requirements);

void buffer_range_set_address(BufferRange *range, VkDeviceAddress buffer_address);

/* Sets the range's address: now, or when the buffer is bound. False if the buffer lacks
 * VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR. */
bool buffer_attach_range(Device *device, VkBuffer handle, BufferRange *range);
void buffer_detach_range(Device *device, BufferRange *range);

#endif
