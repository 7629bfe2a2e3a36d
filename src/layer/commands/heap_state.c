#include "layer/commands/heap_state.h"

#include "layer/core/hook.h"

void heap_state_restore_heaps(CommandBuffer *cmd)
{
    const BoundHeaps *heaps = &cmd->bound.heaps;
    if (cmd->bound.heaps_are_lost && heaps->samplers.heapRange.address)
        cmd->device->next.CmdBindSamplerHeap(cmd->handle, &heaps->samplers);
    if (cmd->bound.heaps_are_lost && heaps->resources.heapRange.address)
        cmd->device->next.CmdBindResourceHeap(cmd->handle, &heaps->resources);
    cmd->bound.heaps_are_lost = false;
}

static VKAPI_ATTR void VKAPI_CALL push_as_data(VkCommandBuffer handle, VkPipelineLayout layout,
                                               VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                               const void *values)
{
    (void)layout, (void)stages;
    const VkPushDataInfoEXT info = {VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, NULL, offset, {values, size}};
    device_of(handle)->next.CmdPushData(handle, &info);
}

void heap_state_restore_push_data(const CommandBuffer *cmd)
{
    push_constant_log_replay(&cmd->push_data, push_as_data, cmd->handle);
}

void push_own_data(const CommandBuffer *cmd, const void *data, uint32_t size)
{
    push_as_data(cmd->handle, VK_NULL_HANDLE, 0, 0, size, data);
}

static CommandBuffer *invalidate_other_bindings(VkCommandBuffer handle)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    cmd->push_constants.size = cmd->ray_constants.size = 0;
    cmd->compute_descriptors.size = cmd->ray_descriptors.size = 0;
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

static VKAPI_ATTR void VKAPI_CALL push_data(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
    CommandBuffer *cmd = invalidate_other_bindings(handle);
    const PushConstantUpdate update = {
        .range = {VK_SHADER_STAGE_ALL, info->offset, (uint32_t)info->data.size}};
    if (!push_constant_log_add(&cmd->push_data, &cmd->pool->allocator, &update, info->data.address))
        command_buffer_fail(cmd, VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory for push data");
    cmd->device->next.CmdPushData(handle, info);
}

const Hook heap_state_hooks[] = {
    HOOK(vkCmdBindSamplerHeapEXT, bind_sampler_heap),
    HOOK(vkCmdBindResourceHeapEXT, bind_resource_heap),
    HOOK(vkCmdPushDataEXT, push_data),
    {0},
};
