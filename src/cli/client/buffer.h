/* Buffers in device-local memory, filled and read through staging copies that wait. */
#ifndef COPPICE_CLI_CLIENT_BUFFER_H
#define COPPICE_CLI_CLIENT_BUFFER_H

#include "cli/client/gpu.h"

/* The most that Vulkan may require of scratch, serialized data, a structure's offset or an SBT. */
#define ALIGNMENT 256

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address; /* of the contents, a multiple of ALIGNMENT */
    VkDeviceSize offset;     /* of the contents, in the buffer */
    VkDeviceSize size;
};

static inline VkDeviceSize align_up(VkDeviceSize size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

struct buffer buffer_create(const struct gpu *gpu, VkDeviceSize size);
struct buffer buffer_upload(const struct gpu *gpu, const void *data, VkDeviceSize size);
void buffer_destroy(const struct gpu *gpu, const struct buffer *buffer);

/* Sets every 32-bit word. */
void buffer_fill(const struct gpu *gpu, const struct buffer *buffer, uint32_t word);

/* Reads `count` elements of `size` bytes: those at `indices` or, with null, the first. */
void buffer_download(const struct gpu *gpu, const struct buffer *buffer, const uint32_t *indices,
                     uint32_t count, VkDeviceSize size, void *elements);

#endif
