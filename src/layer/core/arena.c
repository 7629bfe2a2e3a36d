#include "layer/core/arena.h"

#include <string.h>

enum {
    ALIGNMENT = _Alignof(max_align_t),
    /* Trades unused bytes against calls of the allocator. Not tuned. */
    MIN_BLOCK_SIZE = 16384,
};

struct ArenaBlock {
    ArenaBlock *next;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

typedef struct ArenaAdoption {
    struct ArenaAdoption *next;
    void *memory;
} ArenaAdoption;

void arena_begin(Arena *arena, const VkAllocationCallbacks *allocator)
{
    arena->allocator = allocator;
    arena->blocks = NULL;
    arena->adoptions = NULL;
    arena->cursor = arena->inline_bytes;
    arena->remaining = sizeof arena->inline_bytes;
    arena->failed = false;
}

void arena_end(Arena *arena)
{
    for (; arena->adoptions; arena->adoptions = arena->adoptions->next)
        host_free(arena->allocator, arena->adoptions->memory);
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        host_free(arena->allocator, block);
    }
}

void *arena_allocate(Arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->remaining) {
        size_t block_size = size > MIN_BLOCK_SIZE ? size : MIN_BLOCK_SIZE;
        ArenaBlock *block = host_allocate_uninitialized(arena->allocator, sizeof *block + block_size,
                                                        VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->next = arena->blocks;
        block->size = block_size;
        arena->blocks = block;
        arena->cursor = block->bytes;
        arena->remaining = block_size;
    }
    void *memory = arena->cursor;
    arena->cursor += size;
    arena->remaining -= size;
    return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return copy && size ? memcpy(copy, source, size) : copy;
}

void *arena_adopt(Arena *arena, void *memory)
{
    ArenaAdoption *adoption = arena_allocate(arena, sizeof *adoption);
    if (!adoption) {
        host_free(arena->allocator, memory);
        return NULL;
    }
    *adoption = (ArenaAdoption){arena->adoptions, memory};
    arena->adoptions = adoption;
    return memory;
}

bool arena_owns(const Arena *arena, const void *memory)
{
    for (const ArenaBlock *block = arena->blocks; block; block = block->next)
        if ((uintptr_t)memory - (uintptr_t)block->bytes < block->size)
            return true;
    return (uintptr_t)memory - (uintptr_t)arena->inline_bytes < sizeof arena->inline_bytes;
}
