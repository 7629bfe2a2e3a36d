/* VK_KHR_deferred_host_operations, where the driver lacks it or the device has ray tracing pipelines. We
 * defer no command, so an operation is always complete. */
#include "layer/core/hook.h"
#include "layer/objects/private_data_store.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_operation(VkDevice device,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkDeferredOperationKHR *handle)
{
    void *unique_address = device_allocate_object(device_of(device), allocator, 1);
    *handle = (VkDeferredOperationKHR)(uintptr_t)unique_address;
    return unique_address ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_operation(VkDevice device, VkDeferredOperationKHR handle,
                                                    const VkAllocationCallbacks *allocator)
{
    private_data_remove_object(device_of(device), (uint64_t)handle);
    device_free_object(device_of(device), allocator, (void *)(uintptr_t)handle);
}

static VKAPI_ATTR uint32_t VKAPI_CALL get_concurrency(VkDevice device, VkDeferredOperationKHR handle)
{
    (void)device;
    (void)handle;
    return 0;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_result(VkDevice device, VkDeferredOperationKHR handle)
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
