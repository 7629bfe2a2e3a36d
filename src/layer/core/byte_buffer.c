#include "layer/core/byte_buffer.h"

#include <string.h>

void *byte_buffer_append(ByteBuffer *buffer, const VkAllocationCallbacks *allocator, size_t size)
{
    const size_t old_size = buffer->size, new_size = old_size + size;
    if (new_size > buffer->capacity) {
        char *bytes = host_allocate_uninitialized(allocator, 2 * new_size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
        if (!bytes)
            return NULL;
        if (old_size)
            memcpy(bytes, buffer->bytes, old_size);
        host_free(allocator, buffer->bytes);
        buffer->bytes = bytes;
        buffer->capacity = 2 * new_size;
    }
    buffer->size = new_size;
    return buffer->bytes + old_size;
}

void byte_buffer_free(ByteBuffer *buffer, const VkAllocationCallbacks *allocator)
{
    host_free(allocator, buffer->bytes);
    *buffer = (ByteBuffer){0};
}
