/* Host memory, through the application's allocator. */
#ifndef COPPICE_LAYER_HOST_MEMORY_H
#define COPPICE_LAYER_HOST_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan_core.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A copy of `given` to keep, or else of `parent`, or else of the C library's allocator. */
VkAllocationCallbacks host_allocator(const VkAllocationCallbacks *given, const VkAllocationCallbacks *parent);

/* A kept allocator as Vulkan's functions take it: NULL for the C library's. */
static inline const VkAllocationCallbacks *host_callbacks(const VkAllocationCallbacks *allocator)
{
    return allocator->pfnAllocation ? allocator : NULL;
}

/* The memory is zeroed. */
void *host_allocate(const VkAllocationCallbacks *allocator, size_t size, VkSystemAllocationScope scope);
void host_free(const VkAllocationCallbacks *allocator, void *memory);

typedef struct ArenaBlock ArenaBlock;

/* Holds the translated arguments of one call. It lives on the stack, where most calls' arguments fit. */
typedef struct Arena {
    const VkAllocationCallbacks *allocator;
    ArenaBlock *blocks;
    char *free;
    size_t room;
    bool failed; /* an allocation has failed, and returned NULL */
    _Alignas(max_align_t) char first[2048];
} Arena;

void arena_begin(Arena *arena, const VkAllocationCallbacks *allocator);
void arena_end(Arena *arena);
void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *source, size_t size);
bool arena_owns(const Arena *arena, const void *memory);

#define ARENA_COPY(arena, array, count) arena_copy(arena, array, (count) * sizeof *(array))

#endif
