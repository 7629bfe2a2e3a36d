#include "layer/core/host_memory.h"

#include <stdlib.h>
#include <string.h>

VkAllocationCallbacks host_allocator(const VkAllocationCallbacks *callbacks,
                                     const VkAllocationCallbacks *parent)
{
    if (callbacks)
        return *callbacks;
    return parent ? *parent : (VkAllocationCallbacks){0};
}

void *host_allocate_uninitialized(const VkAllocationCallbacks *allocator, size_t size,
                                  VkSystemAllocationScope scope)
{
    if (allocator->pfnAllocation)
        return allocator->pfnAllocation(allocator->pUserData, size, _Alignof(max_align_t), scope);
    return malloc(size);
}

void *host_allocate(const VkAllocationCallbacks *allocator, size_t size, VkSystemAllocationScope scope)
{
    void *memory = host_allocate_uninitialized(allocator, size, scope);
    return memory ? memset(memory, 0, size) : NULL;
}

void host_free(const VkAllocationCallbacks *allocator, void *memory)
{
    if (!allocator->pfnFree)
        free(memory);
    else if (memory)
        allocator->pfnFree(allocator->pUserData, memory);
}
