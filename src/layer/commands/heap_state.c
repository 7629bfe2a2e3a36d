#include "layer/commands/heap_state.h"

#include "layer/core/hook.h"
#include "layer/core/push_constant_bank.h"

void heap_state_restore_heaps(CommandBuffer *cmd)
{
    const BoundHeaps *heaps = &cmd->bound.heaps;
    if (cmd->bound.heaps_are_lost && heaps->samplers.heapRange.address)
        cmd->device->next.CmdBindSamplerHeap(cmd->handle, &heaps->samplers);
    if (cmd->bound.heaps_are_lost && heaps->resources.heapRange.address)
        cmd->device->next.CmdBindResourceHeap(cmd->handle, &heaps->resources);
    cmd->bound.heaps_are_lost = false;
}

static void push_as_data(VkCommandBuffer handle, const PushConstantUpdate *update, const void *values)
{
    const VkPushConstantBankInfoNV bank = {VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV, NULL, update->bank};
    const VkPushDataInfoEXT info = {VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT,
                                    update->bank ? &bank : NULL,
                                    update->range.offset,
                                    {values, update->range.size}};
    device_of(handle)->next.CmdPushData(handle, &info);
}

void heap_state_restore_push_data(const CommandBuffer *cmd)
{
    push_constant_log_replay(&cmd->push_data, push_as_data, cmd->handle);
}

void push_own_data(const CommandBuffer *cmd, const void *data, uint32_t size)
{
    push_as_data(cmd->handle, &(PushConstantUpdate){.range.size = size}, data);
}

static CommandBuffer *invalidate_other_bindings(VkCommandBuffer handle)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    cmd->bound.has_heaps_or_push_data = true;
    push_constant_log_clear(&cmd->push_constants);
    descriptor_log_clear(&cmd->compute_descriptors);
    descriptor_log_clear(&cmd->ray_descriptors);
    return cmd;
}

static VKAPI_ATTR void VKAPI_CALL bind_sampler_heap(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
    CommandBuffer *cmd = invalidate_other_bindings(handle);
    cmd->bound.heaps.samplers = *info;
    cmd->bound.heaps.samplers.pNext = NULL;
    cmd->device->next.CmdBindSamplerHeap(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL bind_resource_heap(VkCommandBuffer handle, const VkBindHeapInfoEXT *info)
{
    CommandBuffer *cmd = invalidate_other_bindings(handle);
    cmd->bound.heaps.resources = *info;
    cmd->bound.heaps.resources.pNext = NULL;
    cmd->device->next.CmdBindResourceHeap(handle, info);
}

static VkPushConstantRange range_of(const VkPushDataInfoEXT *info)
{
    return (VkPushConstantRange){VK_SHADER_STAGE_ALL, info->offset, (uint32_t)info->data.size};
}

static SLOW_PATH void push_new_range(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
    CommandBuffer *cmd = invalidate_other_bindings(handle);
    const PushConstantUpdate update = {.range = range_of(info),
                                       .driver_stages = VK_SHADER_STAGE_ALL,
                                       .bank = push_constant_bank_of(info->pNext)};
    if (!push_constant_log_add(&cmd->push_data, &cmd->pool->allocator, &update, info->data.address))
        command_buffer_fail(cmd, VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory for push data");
    cmd->device->next.CmdPushData(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL push_data(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
    if (!info->pNext && record_cache_has(handle)) {
        CommandBuffer *cmd = record_cache_get(handle);
        if (push_constant_log_overwrite(&cmd->push_data, VK_NULL_HANDLE, range_of(info),
                                        info->data.address)) {
            cmd->device->next.CmdPushData(handle, info);
            return;
        }
    }
    push_new_range(handle, info);
}

const Hook heap_state_hooks[] = {
    HOOK(vkCmdBindSamplerHeapEXT, bind_sampler_heap),
    HOOK(vkCmdBindResourceHeapEXT, bind_resource_heap),
    HOOK(vkCmdPushDataEXT, push_data),
    {0},
};
