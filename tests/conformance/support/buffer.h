/* Device-local memory. Every buffer starts filled with garbage, between guard bytes that are checked when the
 * test ends. */
#ifndef CONFORMANCE_BUFFER_H
#define CONFORMANCE_BUFFER_H

#include "device.h"

/* A range of a VkBuffer that it shares with others. */
typedef struct Buffer {
    VkBuffer handle;
    VkDeviceSize offset, size;
    VkDeviceAddress address;
} Buffer;

/* `purpose` names the buffer if its guard bytes are overwritten. The offset is a multiple of 256, plus
 * `misalignment`. */
Buffer buffer_create(const char *purpose, VkDeviceSize size, uint32_t misalignment);
Buffer buffer_with_data(const char *purpose, const void *data, VkDeviceSize size, uint32_t misalignment);

/* These two take effect before the commands being recorded. */
void buffer_write(Buffer buffer, const void *data);
void buffer_poison(Buffer buffer);

/* Submits the commands being recorded, and returns what they leave in the buffer. */
void *buffer_read(Buffer buffer);

Buffer buffer_part(Buffer buffer, VkDeviceSize offset, VkDeviceSize size);

/* For tests of how a buffer is made: a VkBuffer with no memory and no guards, and memory to bind to it. */
VkBuffer buffer_unbound(VkDeviceSize size, VkBufferUsageFlags usage, VkBufferCreateFlags flags,
                        const void *chain);
VkDeviceMemory buffer_bind(VkBuffer buffer, VkMemoryAllocateFlags flags, const void *chain);
/* Fills a range of such a buffer with garbage, and guards the GUARD_SIZE bytes on each side of it. */
Buffer buffer_guard(const char *purpose, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);
enum {
    GUARD_SIZE = 256
};

/* Checks the guards and releases every buffer; the second also frees the memory. */
void buffers_release(void);
void buffers_destroy(void);

#endif
