#include "layer/query_pool.h"

#include <stdatomic.h>

enum {
    POLL_NANOSECONDS = 50000,
};

/* As coppice_cmd_write_properties writes it. */
typedef struct Query {
    uint64_t value;
    uint64_t available;
} Query;

/* What a VkQueryPool of ours points to. */
typedef struct QueryPool {
    HandleEntry entry;
    CoppiceProperty property;
    uint32_t count;
    Cell *cell;
} QueryPool;

static const VkQueryType query_types[] = {
    [COPPICE_PROPERTY_COMPACTED_SIZE] = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
    [COPPICE_PROPERTY_SERIALIZED_SIZE] = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR,
    [COPPICE_PROPERTY_CURRENT_SIZE] = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR,
    [COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS] =
        VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR,
};

static QueryPool *pool_of(Device *device, VkQueryPool handle)
{
    return handle_table_find(&device->query_pools, (uint64_t)handle);
}

/* How many of the queries asked for exist: pools share memory, so nothing may pass the end of one. */
static uint32_t clamp_count(const QueryPool *pool, uint32_t first, uint32_t count)
{
    uint32_t room = first < pool->count ? pool->count - first : 0;
    return count < room ? count : room;
}

static VkResult create_pool(VkDevice device_handle, const VkQueryPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkQueryPool *handle)
{
    Device *device = device_of(device_handle);
    size_t property = 0;
    while (property < COUNT_OF(query_types) && query_types[property] != info->queryType)
        property++;
    if (property == COUNT_OF(query_types))
        return device->next.CreateQueryPool(device_handle, info, allocator, handle);

    QueryPool *pool = device_new_object(device, allocator, sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->property = (CoppiceProperty)property;
    pool->count = info->queryCount;
    VkResult result = cell_allocate(device, pool->count * sizeof(Query), &pool->cell);
    if (result == VK_SUCCESS)
        result = handle_table_add(&device->query_pools, (uintptr_t)pool, &pool->entry);
    if (result != VK_SUCCESS) {
        cell_release(device, pool->cell);
        device_free_object(device, allocator, pool);
        return result;
    }
    *handle = (VkQueryPool)(uintptr_t)pool;
    return VK_SUCCESS;
}

static void destroy_pool(VkDevice device_handle, VkQueryPool handle, const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    QueryPool *pool = handle_table_take(&device->query_pools, (uint64_t)handle);
    if (!pool) {
        device->next.DestroyQueryPool(device_handle, handle, allocator);
        return;
    }
    private_data_forget(device, (uint64_t)handle);
    cell_release(device, pool->cell);
    device_free_object(device, allocator, pool);
}

/* Commands on one query take effect in their order with no barrier from the application, so each of
 * ours is followed by this one. */
static void order_queries(const CommandBuffer *commands, VkPipelineStageFlags stage, VkAccessFlags access)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = access,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT |
                         VK_ACCESS_HOST_READ_BIT |
                         (commands->pool->computes ? VK_ACCESS_SHADER_WRITE_BIT : 0u),
    };
    VkPipelineStageFlags later = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT |
                                 (commands->pool->computes ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT : 0u);
    commands->device->next.CmdPipelineBarrier(commands->handle, stage, later, 0, 1, &barrier, 0, NULL, 0,
                                              NULL);
}

void query_pool_write(CommandBuffer *commands, VkQueryPool handle, uint32_t first, uint32_t count,
                      const VkDeviceAddress *structures)
{
    const QueryPool *pool = pool_of(commands->device, handle);
    if (!pool || clamp_count(pool, first, count) < count) {
        command_buffer_fail(
            commands, VK_ERROR_UNKNOWN,
            "vkCmdWriteAccelerationStructuresPropertiesKHR: the pool is too small, or of another type");
        return;
    }
    CoppiceRecorder *recorder = library_work_begin(commands);
    if (!recorder)
        return;
    library_work_end(commands, coppice_cmd_write_properties(recorder, count, structures, pool->property,
                                                            pool->cell->address + first * sizeof(Query)));
    order_queries(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);
}

static void reset_on_host(VkDevice device_handle, VkQueryPool handle, uint32_t first, uint32_t count)
{
    Device *device = device_of(device_handle);
    const QueryPool *pool = pool_of(device, handle);
    if (pool)
        memset((Query *)pool->cell->mapped + first, 0, clamp_count(pool, first, count) * sizeof(Query));
    else
        device->next.ResetQueryPool(device_handle, handle, first, count);
}

static void reset_on_device(VkCommandBuffer command_buffer, VkQueryPool handle, uint32_t first,
                            uint32_t count)
{
    Device *device = device_of(command_buffer);
    const QueryPool *pool = pool_of(device, handle);
    if (!pool) {
        device->next.CmdResetQueryPool(command_buffer, handle, first, count);
    } else if ((count = clamp_count(pool, first, count))) {
        device->next.CmdFillBuffer(command_buffer, pool->cell->buffer,
                                   pool->cell->offset + first * sizeof(Query), count * sizeof(Query), 0);
        order_queries(command_buffer_of(command_buffer), VK_PIPELINE_STAGE_TRANSFER_BIT,
                      VK_ACCESS_TRANSFER_WRITE_BIT);
    }
}

/* The bytes of one number of a result. Those of a 32-bit number are the first of its 64-bit form. */
static size_t number_size(VkQueryResultFlags flags)
{
    return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

static VkResult get_results(VkDevice device_handle, VkQueryPool handle, uint32_t first, uint32_t count,
                            size_t data_size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
    Device *device = device_of(device_handle);
    const QueryPool *pool = pool_of(device, handle);
    if (!pool)
        return device->next.GetQueryPoolResults(device_handle, handle, first, count, data_size, data, stride,
                                                flags);

    VkResult result = VK_SUCCESS;
    size_t size = number_size(flags);
    for (uint32_t i = 0; i < clamp_count(pool, first, count); i++) {
        const volatile Query *query = (const Query *)pool->cell->mapped + first + i;
        uint64_t available;
        while (!(available = query->available) && flags & VK_QUERY_RESULT_WAIT_BIT) {
            VkResult slept =
                device->next.WaitForFences(device_handle, 1, &device->idle_fence, VK_TRUE, POLL_NANOSECONDS);
            if (slept < 0)
                return slept;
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

/* The destination need have no device address, so this is a transfer, as the application expects. */
static void copy_results(VkCommandBuffer command_buffer, VkQueryPool handle, uint32_t first, uint32_t count,
                         VkBuffer destination, VkDeviceSize offset, VkDeviceSize stride,
                         VkQueryResultFlags flags)
{
    Device *device = device_of(command_buffer);
    const QueryPool *pool = pool_of(device, handle);
    if (!pool) {
        device->next.CmdCopyQueryPoolResults(command_buffer, handle, first, count, destination, offset,
                                             stride, flags);
        return;
    }
    count = clamp_count(pool, first, count);
    size_t size = number_size(flags);
    size_t numbers = flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT ? 2 : 1;
    VkBufferCopy regions[128];
    uint32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkDeviceSize source = pool->cell->offset + (first + i) * sizeof(Query);
        for (size_t number = 0; number < numbers; number++)
            regions[used++] =
                (VkBufferCopy){source + number * sizeof(uint64_t), offset + i * stride + number * size, size};
        if (used == COUNT_OF(regions) || i + 1 == count) {
            device->next.CmdCopyBuffer(command_buffer, pool->cell->buffer, destination, used, regions);
            used = 0;
        }
    }
    order_queries(command_buffer_of(command_buffer), VK_PIPELINE_STAGE_TRANSFER_BIT, 0);
}

const Hook query_pool_hooks[] = {
    HOOK(vkCreateQueryPool, create_pool),
    HOOK(vkDestroyQueryPool, destroy_pool),
    HOOK(vkResetQueryPool, reset_on_host),
    HOOK(vkCmdResetQueryPool, reset_on_device),
    HOOK(vkGetQueryPoolResults, get_results),
    HOOK(vkCmdCopyQueryPoolResults, copy_results),
    {0},
};
