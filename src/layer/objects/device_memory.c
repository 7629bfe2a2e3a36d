/* Any memory may come to hold an acceleration structure, and so needs a device address even if the
 * application did not ask for one. */
#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/device/device.h"

static VKAPI_ATTR VkResult VKAPI_CALL allocate_memory(VkDevice device_handle,
                                                      const VkMemoryAllocateInfo *app_info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkDeviceMemory *memory)
{
    Device *device = device_of(device_handle);
    const VkMemoryDedicatedAllocateInfo *dedicated =
        chain_find(app_info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    const VkMemoryAllocateFlagsInfo *app_flags =
        chain_find(app_info->pNext, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    if ((dedicated && dedicated->image) ||
        (app_flags && app_flags->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT))
        return device->next.AllocateMemory(device_handle, app_info, allocator, memory);

    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkMemoryAllocateInfo info = *app_info;
    VkMemoryAllocateFlagsInfo *flags =
        chain_edit_or_add(&arena, &info, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (flags) {
        flags->flags |= VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
        result = device->next.AllocateMemory(device_handle, &info, allocator, memory);
    }
    arena_end(&arena);
    return result;
}

const Hook device_memory_hooks[] = {
    HOOK(vkAllocateMemory, allocate_memory),
    {0},
};
