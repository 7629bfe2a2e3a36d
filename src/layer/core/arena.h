/* Memory for the translated arguments of one call, all freed together. */
#ifndef COPPICE_LAYER_CORE_ARENA_H
#define COPPICE_LAYER_CORE_ARENA_H

#include "layer/core/host_memory.h"

enum {
    /* Trades the application's stack against calls of its allocator. Not tuned. */
    ARENA_INLINE_SIZE = 2048
};

typedef struct ArenaBlock ArenaBlock;

/* It lives on the stack, and allocates blocks only once its inline bytes are used up. */
typedef struct Arena {
    const VkAllocationCallbacks *allocator;
    ArenaBlock *blocks;
    struct ArenaAdoption *adoptions;
    char *cursor;
    size_t remaining;
    bool failed; /* an allocation has failed, and returned NULL */
    _Alignas(max_align_t) char inline_bytes[ARENA_INLINE_SIZE];
} Arena;

void arena_begin(Arena *arena, const VkAllocationCallbacks *allocator);
void arena_end(Arena *arena);
void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *source, size_t size);
/* Has the arena free what came from its allocator, in the end or after a failure at once. Returns `memory`,
 * or NULL. */
void *arena_adopt(Arena *arena, void *memory);
bool arena_owns(const Arena *arena, const void *memory);

#define ARENA_COPY(arena, array, count) arena_copy(arena, array, (count) * sizeof *(array))

#endif
