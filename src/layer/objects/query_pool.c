#include "layer/objects/query_pool.h"

#include "layer/core/hook.h"
#include "layer/objects/private_data_store.h"

#include <stdatomic.h>
#include <string.h>

enum {
    /* Between looks at a query that is waited for. It trades latency against CPU time, and was not tuned. */
    POLL_NANOSECONDS = 50000,
};

typedef struct QueryPools {
    HandleTable table;
    VkFence sleep_fence; /* never signalled: waiting on it is a sleep that notices a lost device */
} QueryPools;

static const VkQueryType query_types[] = {
    [COPPICE_PROPERTY_COMPACTED_SIZE] = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
    [COPPICE_PROPERTY_SERIALIZED_SIZE] = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR,
    [COPPICE_PROPERTY_CURRENT_SIZE] = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR,
    [COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS] =
        VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR,
};

VkResult query_pools_init(Device *device)
{
    QueryPools *pools = device->query_pools = device_allocate(device, sizeof *pools);
    if (!pools)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    handle_table_init(&pools->table, &device->allocator);
    const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    const VkResult result =
        device->next.CreateFence(device->handle, &info, host_callbacks(&device->allocator), &fence);
    if (result == VK_SUCCESS)
        pools->sleep_fence = fence;
    return result;
}

void query_pools_finish(Device *device)
{
    QueryPools *pools = device->query_pools;
    if (pools)
        device->next.DestroyFence(device->handle, pools->sleep_fence, host_callbacks(&device->allocator));
    device_free(device, pools);
}

QueryPool *query_pool_of(Device *device, VkQueryPool handle)
{
    return handle_table_find(&device->query_pools->table, (uint64_t)handle);
}

uint32_t query_pool_clamp_count(const QueryPool *pool, uint32_t first, uint32_t count)
{
    uint32_t remaining = first < pool->count ? pool->count - first : 0;
    return count < remaining ? count : remaining;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device_handle, const VkQueryPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    Device *device = device_of(device_handle);
    const VkQueryType type = info->queryType == VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_NV
                                 ? VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR
                                 : info->queryType;
    size_t property = 0;
    while (property < COUNT_OF(query_types) && query_types[property] != type)
        property++;
    if (property == COUNT_OF(query_types))
        return device->next.CreateQueryPool(device_handle, info, allocator, handle);

    QueryPool *pool = device_allocate_object(device, allocator, sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->property = (CoppiceProperty)property;
    pool->count = info->queryCount;
    VkResult result = suballocate(device, pool->count * sizeof(Query), &pool->queries);
    if (result == VK_SUCCESS)
        result = handle_table_add(&device->query_pools->table, (uintptr_t)pool, &pool->entry);
    if (result != VK_SUCCESS) {
        suballocation_free(device, pool->queries);
        device_free_object(device, allocator, pool);
        return result;
    }
    *handle = (VkQueryPool)(uintptr_t)pool;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device_handle, VkQueryPool handle,
                                               const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    QueryPool *pool = handle_table_take(&device->query_pools->table, (uint64_t)handle);
    if (!pool) {
        device->next.DestroyQueryPool(device_handle, handle, allocator);
        return;
    }
    private_data_remove_object(device, (uint64_t)handle);
    suballocation_free(device, pool->queries);
    device_free_object(device, allocator, pool);
}

static VKAPI_ATTR void VKAPI_CALL reset_pool(VkDevice device_handle, VkQueryPool handle, uint32_t first,
                                             uint32_t count)
{
    Device *device = device_of(device_handle);
    const QueryPool *pool = query_pool_of(device, handle);
    if (pool)
        memset((Query *)pool->queries->mapped + first, 0,
               query_pool_clamp_count(pool, first, count) * sizeof(Query));
    else
        device->next.ResetQueryPool(device_handle, handle, first, count);
}

static VKAPI_ATTR VkResult VKAPI_CALL get_results(VkDevice device_handle, VkQueryPool handle, uint32_t first,
                                                  uint32_t count, size_t data_size, void *data,
                                                  VkDeviceSize stride, VkQueryResultFlags flags)
{
    Device *device = device_of(device_handle);
    const QueryPool *pool = query_pool_of(device, handle);
    if (!pool)
        return device->next.GetQueryPoolResults(device_handle, handle, first, count, data_size, data, stride,
                                                flags);

    VkResult result = VK_SUCCESS;
    size_t size = query_value_size(flags);
    for (uint32_t i = 0; i < query_pool_clamp_count(pool, first, count); i++) {
        const volatile Query *query = (const Query *)pool->queries->mapped + first + i;
        uint64_t available;
        while (!(available = query->available) && flags & VK_QUERY_RESULT_WAIT_BIT) {
            VkResult wait_result = device->next.WaitForFences(
                device_handle, 1, &device->query_pools->sleep_fence, VK_TRUE, POLL_NANOSECONDS);
            if (wait_result < 0)
                return wait_result;
        }
        atomic_thread_fence(memory_order_acquire);
        const uint64_t value = available ? query->value : 0;
        char *out = (char *)data + i * stride;
        if (available || flags & VK_QUERY_RESULT_PARTIAL_BIT)
            memcpy(out, &value, size);
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            memcpy(out + size, &available, size);
        if (!available)
            result = VK_NOT_READY;
    }
    return result;
}

const Hook query_pool_hooks[] = {
    HOOK(vkCreateQueryPool, create_pool),
    HOOK(vkDestroyQueryPool, destroy_pool),
    HOOK(vkResetQueryPool, reset_pool),
    HOOK(vkGetQueryPoolResults, get_results),
    {0},
};
