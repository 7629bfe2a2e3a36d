/* VK_KHR_deferred_host_operations, where the driver lacks it. No command that we offer can be deferred,
 * so an operation is always complete. */
#include "layer/device.h"

static VkResult create_operation(VkDevice device, const VkAllocationCallbacks *allocator,
                                 VkDeferredOperationKHR *handle)
{
    void *identity = device_new_object(device_of(device), allocator, 1);
    *handle = (VkDeferredOperationKHR)(uintptr_t)identity;
    return identity ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_operation(VkDevice device, VkDeferredOperationKHR handle,
                              const VkAllocationCallbacks *allocator)
{
    private_data_forget(device_of(device), (uint64_t)handle);
    device_free_object(device_of(device), allocator, (void *)(uintptr_t)handle);
}

static uint32_t get_concurrency(VkDevice device, VkDeferredOperationKHR handle)
{
    (void)device;
    (void)handle;
    return 0;
}

static VkResult get_result(VkDevice device, VkDeferredOperationKHR handle)
{
    (void)device;
    (void)handle;
    return VK_SUCCESS;
}

const Hook deferred_operation_hooks[] = {
    HOOK(vkCreateDeferredOperationKHR, create_operation),
    HOOK(vkDestroyDeferredOperationKHR, destroy_operation),
    HOOK(vkGetDeferredOperationMaxConcurrencyKHR, get_concurrency),
    HOOK(vkGetDeferredOperationResultKHR, get_result),
    HOOK(vkDeferredOperationJoinKHR, get_result),
    {0},
};
