/* To the driver, a buffer with a ray tracing usage is a storage buffer with a device address. */
#ifndef COPPICE_LAYER_DEVICE_BUFFER_USAGE_H
#define COPPICE_LAYER_DEVICE_BUFFER_USAGE_H

#include "layer/core/arena.h"

/* Translates `*usage` and the chain of `head`, the caller's own copy of the struct that holds it. Returns
 * whether the buffer may hold acceleration structures. */
bool buffer_usage_translate(Arena *arena, void *head, VkBufferUsageFlags *usage);

#endif
