/* A buffer of the layer's own, in coherent memory that the host has mapped. */
#ifndef COPPICE_LAYER_MAPPED_BUFFER_H
#define COPPICE_LAYER_MAPPED_BUFFER_H

#include <vulkan/vulkan_core.h>

struct Device;

typedef struct MappedBuffer {
    VkBuffer handle; /* a storage buffer that can be copied from, filled and addressed, on any queue */
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *host;
} MappedBuffer;

/* Memory that also has the properties of `wish` comes first. A failure leaves nothing to destroy. */
VkResult mapped_buffer_create(const struct Device *device, VkDeviceSize size, VkMemoryPropertyFlags wish,
                              MappedBuffer *buffer);
void mapped_buffer_destroy(const struct Device *device, const MappedBuffer *buffer);

#endif
