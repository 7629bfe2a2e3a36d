/* Host memory, through the application's allocation callbacks. */
#ifndef COPPICE_LAYER_CORE_HOST_MEMORY_H
#define COPPICE_LAYER_CORE_HOST_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan_core.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The callbacks to store in a record: `callbacks`, or else `parent`, or else zeroes, which mean malloc. */
VkAllocationCallbacks host_allocator(const VkAllocationCallbacks *callbacks,
                                     const VkAllocationCallbacks *parent);

/* Stored callbacks as Vulkan's functions take them: NULL for malloc. */
static inline const VkAllocationCallbacks *host_callbacks(const VkAllocationCallbacks *allocator)
{
    return allocator->pfnAllocation ? allocator : NULL;
}

/* The memory is zeroed. */
void *host_allocate(const VkAllocationCallbacks *allocator, size_t size, VkSystemAllocationScope scope);
void *host_allocate_uninitialized(const VkAllocationCallbacks *allocator, size_t size,
                                  VkSystemAllocationScope scope);
void host_free(const VkAllocationCallbacks *allocator, void *memory);

#endif
