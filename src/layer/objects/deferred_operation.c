#include "layer/objects/deferred_operation.h"

#include "layer/core/hook.h"
#include "layer/objects/private_data_store.h"

#include <stdatomic.h>

/* Its handle is its address. */
typedef struct DeferredOperation {
    atomic_bool is_pending; /* until the application joins it or reads its result */
} DeferredOperation;

static DeferredOperation *operation_of(VkDeferredOperationKHR handle)
{
    return (DeferredOperation *)(uintptr_t)handle;
}

/* VK_OPERATION_NOT_DEFERRED_KHR would be as correct. But after it the Khronos validation layer (1.3.239 and
 * 1.4.341) loses track of the new pipelines, and the application then fails or crashes. */
VkResult deferred_operation_succeed(const Device *device, VkDeferredOperationKHR handle)
{
    if (!handle)
        return VK_SUCCESS;
    if (!device_emulates_deferred_operations(device))
        return VK_OPERATION_NOT_DEFERRED_KHR;
    operation_of(handle)->is_pending = true;
    return VK_OPERATION_DEFERRED_KHR;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_operation(VkDevice device,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkDeferredOperationKHR *handle)
{
    DeferredOperation *operation = device_allocate_object(device_of(device), allocator, sizeof *operation);
    *handle = (VkDeferredOperationKHR)(uintptr_t)operation;
    return operation ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL destroy_operation(VkDevice device, VkDeferredOperationKHR handle,
                                                    const VkAllocationCallbacks *allocator)
{
    private_data_remove_object(device_of(device), (uint64_t)handle);
    device_free_object(device_of(device), allocator, operation_of(handle));
}

static VKAPI_ATTR uint32_t VKAPI_CALL get_concurrency(VkDevice device, VkDeferredOperationKHR handle)
{
    (void)device;
    return operation_of(handle)->is_pending;
}

static VKAPI_ATTR VkResult VKAPI_CALL complete(VkDevice device, VkDeferredOperationKHR handle)
{
    (void)device;
    operation_of(handle)->is_pending = false;
    return VK_SUCCESS;
}

const Hook deferred_operation_hooks[] = {
    HOOK(vkCreateDeferredOperationKHR, create_operation),
    HOOK(vkDestroyDeferredOperationKHR, destroy_operation),
    HOOK(vkGetDeferredOperationMaxConcurrencyKHR, get_concurrency),
    HOOK(vkGetDeferredOperationResultKHR, complete),
    HOOK(vkDeferredOperationJoinKHR, complete),
    {0},
};
