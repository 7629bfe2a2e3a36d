/* A buffer with memory of its own, which is host-coherent and stays mapped. The layer uses these too. */
#ifndef COPPICE_ACCEL_MAPPED_BUFFER_H
#define COPPICE_ACCEL_MAPPED_BUFFER_H

#include "coppice/coppice.h"

typedef struct AccelMappedBufferInfo {
    VkDeviceSize size;
    VkBufferUsageFlags usage; /* Besides STORAGE_BUFFER and SHADER_DEVICE_ADDRESS. */
    /* Memory types that have these properties are tried first, then the other host-coherent ones. */
    VkMemoryPropertyFlags preferred_memory;
    /* The queue families that share the buffer. With a count of 0, all those of the physical device. */
    uint32_t queue_family_count;
    const uint32_t *queue_families;
    bool log_failure;
} AccelMappedBufferInfo;

typedef struct AccelMappedBuffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *host;
} AccelMappedBuffer;

/* Uses the device's allocation callbacks, and takes no lock. A failure leaves nothing to destroy. */
VkResult accel_mapped_buffer_create(const CoppiceDevice *device, const AccelMappedBufferInfo *info,
                                    AccelMappedBuffer *buffer);
/* A zeroed buffer is ignored. */
void accel_mapped_buffer_destroy(const CoppiceDevice *device, const AccelMappedBuffer *buffer);

#endif
