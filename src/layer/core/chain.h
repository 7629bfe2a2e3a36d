/* Changes pNext chains without writing to the application's memory.
 *
 * `head` is the caller's own copy of the struct that starts the chain. The structs before a change are copied
 * into the arena, whether we know their types or not, and those after it are shared. */
#ifndef COPPICE_LAYER_CORE_CHAIN_H
#define COPPICE_LAYER_CORE_CHAIN_H

#include "layer/core/arena.h"

const void *chain_find(const void *chain, VkStructureType type);

/* A writable copy of the struct of this type, in its place. NULL if there is none, or no memory. */
void *chain_edit(Arena *arena, void *head, VkStructureType type);

/* Likewise, but where there is none it adds a zeroed one. */
void *chain_edit_or_add(Arena *arena, void *head, VkStructureType type);

void chain_remove(Arena *arena, void *head, VkStructureType type);

/* For an output chain, which is writable: calls `query` with the `excluded` structs unlinked meanwhile. */
void chain_query_without(void *head, bool (*excluded)(VkStructureType type), void (*query)(void *user),
                         void *user);

#endif
