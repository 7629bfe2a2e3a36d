#include "layer/commands/query_commands.h"

#include "layer/commands/bound_state.h"
#include "layer/core/hook.h"
#include "layer/device/buffer_usage.h"
#include "layer/objects/query_pool.h"

/* Commands on one query take effect in their order with no barrier from the application, so each of
 * ours is followed by this barrier. */
static void query_barrier(const CommandBuffer *cmd, VkPipelineStageFlags stage, VkAccessFlags access)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = access,
        .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT |
                         VK_ACCESS_HOST_READ_BIT |
                         (cmd->pool->supports_compute ? VK_ACCESS_SHADER_WRITE_BIT : 0u),
    };
    VkPipelineStageFlags later_stages =
        VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT |
        (cmd->pool->supports_compute ? VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT : 0u);
    cmd->device->next.CmdPipelineBarrier(cmd->handle, stage, later_stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void record_query_writes(CommandBuffer *cmd, VkQueryPool handle, uint32_t first, uint32_t count,
                         const VkDeviceAddress *accel_structs)
{
    const QueryPool *pool = query_pool_of(cmd->device, handle);
    if (!pool || query_pool_clamp_count(pool, first, count) < count) {
        command_buffer_fail(cmd, VK_ERROR_UNKNOWN,
                            "cannot write the properties of acceleration structures: the pool is too small, "
                            "or of another type");
        return;
    }
    CoppiceRecorder *recorder = library_work_begin(cmd);
    if (!recorder)
        return;
    library_work_end(cmd, coppice_cmd_write_properties(recorder, count, accel_structs, pool->property,
                                                       pool->queries->address + first * sizeof(Query)));
    query_barrier(cmd, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);
}

static VKAPI_ATTR void VKAPI_CALL reset_queries(VkCommandBuffer command_buffer, VkQueryPool handle,
                                                uint32_t first, uint32_t count)
{
    Device *device = device_of(command_buffer);
    const QueryPool *pool = query_pool_of(device, handle);
    if (!pool) {
        device->next.CmdResetQueryPool(command_buffer, handle, first, count);
    } else if ((count = query_pool_clamp_count(pool, first, count))) {
        device->next.CmdFillBuffer(command_buffer, pool->queries->buffer,
                                   pool->queries->offset + first * sizeof(Query), count * sizeof(Query), 0);
        query_barrier(command_buffer_of(command_buffer), VK_PIPELINE_STAGE_TRANSFER_BIT,
                      VK_ACCESS_TRANSFER_WRITE_BIT);
    }
}

enum {
    /* Even, so that a batch fills up between queries. Not tuned. */
    REGIONS_PER_COPY = 128
};

typedef struct Destination {
    VkBuffer buffer;
    VkDeviceSize start, stride;     /* `start` is an offset in the buffer, or without one an address */
    VkAddressCommandFlagsKHR flags; /* of that address */
} Destination;

static void copy_regions_to_address(const CommandBuffer *cmd, const Suballocation *source,
                                    VkAddressCommandFlagsKHR flags, uint32_t count,
                                    const VkBufferCopy *regions)
{
    const VkDeviceAddress source_buffer = source->address - source->offset;
    VkDeviceMemoryCopyKHR copies[REGIONS_PER_COPY];
    for (uint32_t i = 0; i < count; i++)
        copies[i] = (VkDeviceMemoryCopyKHR){
            .sType = VK_STRUCTURE_TYPE_DEVICE_MEMORY_COPY_KHR,
            .srcRange = {source_buffer + regions[i].srcOffset, regions[i].size},
            .srcFlags =
                VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR | VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR,
            .dstRange = {regions[i].dstOffset, regions[i].size},
            .dstFlags = flags,
        };
    const VkCopyDeviceMemoryInfoKHR info = {VK_STRUCTURE_TYPE_COPY_DEVICE_MEMORY_INFO_KHR, NULL, count,
                                            copies};
    cmd->device->next.CmdCopyMemory(cmd->handle, &info);
}

/* A buffer need have no device address, so this is a transfer, as the application expects. */
static void copy_our_results(const CommandBuffer *cmd, const QueryPool *pool, uint32_t first, uint32_t count,
                             Destination to, VkQueryResultFlags flags)
{
    count = query_pool_clamp_count(pool, first, count);
    size_t size = query_value_size(flags);
    size_t value_count = flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT ? 2 : 1;
    VkBufferCopy regions[REGIONS_PER_COPY];
    uint32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkDeviceSize source = pool->queries->offset + (first + i) * sizeof(Query);
        for (size_t value = 0; value < value_count; value++)
            regions[used++] = (VkBufferCopy){source + value * sizeof(uint64_t),
                                             to.start + i * to.stride + value * size, size};
        if (used < COUNT_OF(regions) && i + 1 < count)
            continue;
        if (to.buffer)
            cmd->device->next.CmdCopyBuffer(cmd->handle, pool->queries->buffer, to.buffer, used, regions);
        else
            copy_regions_to_address(cmd, pool->queries, to.flags, used, regions);
        used = 0;
    }
    query_barrier(cmd, VK_PIPELINE_STAGE_TRANSFER_BIT, 0);
}

static VKAPI_ATTR void VKAPI_CALL copy_results(VkCommandBuffer command_buffer, VkQueryPool handle,
                                               uint32_t first, uint32_t count, VkBuffer destination,
                                               VkDeviceSize offset, VkDeviceSize stride,
                                               VkQueryResultFlags flags)
{
    Device *device = device_of(command_buffer);
    const QueryPool *pool = query_pool_of(device, handle);
    if (pool)
        copy_our_results(command_buffer_of(command_buffer), pool, first, count,
                         (Destination){destination, offset, stride, 0}, flags);
    else
        device->next.CmdCopyQueryPoolResults(command_buffer, handle, first, count, destination, offset,
                                             stride, flags);
}

static VKAPI_ATTR void VKAPI_CALL copy_results_to_memory(VkCommandBuffer command_buffer, VkQueryPool handle,
                                                         uint32_t first, uint32_t count,
                                                         const VkStridedDeviceAddressRangeKHR *range,
                                                         VkAddressCommandFlagsKHR range_flags,
                                                         VkQueryResultFlags flags)
{
    Device *device = device_of(command_buffer);
    const QueryPool *pool = query_pool_of(device, handle);
    range_flags = translate_address_flags(range_flags);
    if (pool)
        copy_our_results(command_buffer_of(command_buffer), pool, first, count,
                         (Destination){VK_NULL_HANDLE, range->address, range->stride, range_flags}, flags);
    else
        device->next.CmdCopyQueryPoolResultsToMemory(command_buffer, handle, first, count, range, range_flags,
                                                     flags);
}

const Hook query_command_hooks[] = {
    HOOK(vkCmdResetQueryPool, reset_queries),
    HOOK(vkCmdCopyQueryPoolResults, copy_results),
    HOOK(vkCmdCopyQueryPoolResultsToMemoryKHR, copy_results_to_memory),
    {0},
};
