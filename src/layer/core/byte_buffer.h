/* Bytes that grow at their end. */
#ifndef COPPICE_LAYER_CORE_BYTE_BUFFER_H
#define COPPICE_LAYER_CORE_BYTE_BUFFER_H

#include "layer/core/host_memory.h"

typedef struct ByteBuffer {
    char *bytes;
    size_t size, capacity;
} ByteBuffer;

/* Returns the new bytes, uninitialized, or NULL if memory runs out. The old ones may move. */
void *byte_buffer_append(ByteBuffer *buffer, const VkAllocationCallbacks *allocator, size_t size);
void byte_buffer_free(ByteBuffer *buffer, const VkAllocationCallbacks *allocator);

#endif
