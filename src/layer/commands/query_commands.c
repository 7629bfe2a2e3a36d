#include "layer/commands/query_commands.h"

#include "layer/commands/bound_state.h"
#include "layer/core/hook.h"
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
        command_buffer_fail(
            cmd, VK_ERROR_UNKNOWN,
            "vkCmdWriteAccelerationStructuresPropertiesKHR: the pool is too small, or of another type");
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

/* The destination need have no device address, so this is a transfer, as the application expects. */
static VKAPI_ATTR void VKAPI_CALL copy_results(VkCommandBuffer command_buffer, VkQueryPool handle,
                                               uint32_t first, uint32_t count, VkBuffer destination,
                                               VkDeviceSize offset, VkDeviceSize stride,
                                               VkQueryResultFlags flags)
{
    Device *device = device_of(command_buffer);
    const QueryPool *pool = query_pool_of(device, handle);
    if (!pool) {
        device->next.CmdCopyQueryPoolResults(command_buffer, handle, first, count, destination, offset,
                                             stride, flags);
        return;
    }
    count = query_pool_clamp_count(pool, first, count);
    size_t size = query_value_size(flags);
    size_t value_count = flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT ? 2 : 1;
    VkBufferCopy regions[128]; /* Even, so that it fills up between queries. Not tuned. */
    uint32_t used = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkDeviceSize source = pool->queries->offset + (first + i) * sizeof(Query);
        for (size_t value = 0; value < value_count; value++)
            regions[used++] =
                (VkBufferCopy){source + value * sizeof(uint64_t), offset + i * stride + value * size, size};
        if (used == COUNT_OF(regions) || i + 1 == count) {
            device->next.CmdCopyBuffer(command_buffer, pool->queries->buffer, destination, used, regions);
            used = 0;
        }
    }
    query_barrier(command_buffer_of(command_buffer), VK_PIPELINE_STAGE_TRANSFER_BIT, 0);
}

const Hook query_command_hooks[] = {
    HOOK(vkCmdResetQueryPool, reset_queries),
    HOOK(vkCmdCopyQueryPoolResults, copy_results),
    {0},
};
