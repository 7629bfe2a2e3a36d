/* Buffers and their memory. */
#ifndef COPPICE_LAYER_BUFFER_H
#define COPPICE_LAYER_BUFFER_H

#include "layer/acceleration_structure.h"

/* Replaces the usages of ray tracing, in `*usage` or in the chain of `head`, the caller's own copy of the
 * struct that holds it. Returns whether the buffer may hold structures. */
bool buffer_usage_translate(Arena *arena, void *head, VkBufferUsageFlags *usage);

/* Gives a structure its address: now, or when its buffer gets memory. False if the buffer is not one
 * for structures. */
bool buffer_place(Device *device, VkBuffer handle, Structure *structure);
void buffer_forget(Device *device, Structure *structure);

#endif
