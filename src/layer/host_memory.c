#include "layer/host_memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = _Alignof(max_align_t),
    LEAST_BLOCK = 16384,
};

struct ArenaBlock {
    ArenaBlock *next;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

VkAllocationCallbacks host_allocator(const VkAllocationCallbacks *given, const VkAllocationCallbacks *parent)
{
    if (given)
        return *given;
    return parent ? *parent : (VkAllocationCallbacks){0};
}

static void *allocate_dirty(const VkAllocationCallbacks *allocator, size_t size,
                            VkSystemAllocationScope scope)
{
    if (allocator->pfnAllocation)
        return allocator->pfnAllocation(allocator->pUserData, size, ALIGNMENT, scope);
    return malloc(size);
}

void *host_allocate(const VkAllocationCallbacks *allocator, size_t size, VkSystemAllocationScope scope)
{
    void *memory = allocate_dirty(allocator, size, scope);
    return memory ? memset(memory, 0, size) : NULL;
}

void host_free(const VkAllocationCallbacks *allocator, void *memory)
{
    if (!allocator->pfnFree)
        free(memory);
    else if (memory)
        allocator->pfnFree(allocator->pUserData, memory);
}

void arena_begin(Arena *arena, const VkAllocationCallbacks *allocator)
{
    arena->allocator = allocator;
    arena->blocks = NULL;
    arena->free = arena->first;
    arena->room = sizeof arena->first;
    arena->failed = false;
}

void arena_end(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        host_free(arena->allocator, block);
    }
}

void *arena_allocate(Arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->room) {
        size_t room = size > LEAST_BLOCK ? size : LEAST_BLOCK;
        ArenaBlock *block =
            allocate_dirty(arena->allocator, sizeof *block + room, VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->next = arena->blocks;
        block->size = room;
        arena->blocks = block;
        arena->free = block->bytes;
        arena->room = room;
    }
    void *memory = arena->free;
    arena->free += size;
    arena->room -= size;
    return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return copy && size ? memcpy(copy, source, size) : copy;
}

bool arena_owns(const Arena *arena, const void *memory)
{
    for (const ArenaBlock *block = arena->blocks; block; block = block->next)
        if ((uintptr_t)memory - (uintptr_t)block->bytes < block->size)
            return true;
    return (uintptr_t)memory - (uintptr_t)arena->first < sizeof arena->first;
}
