#include "layer/descriptors/bind_points.h"

#include "layer/commands/heap_state.h"
#include "layer/core/hook.h"
#include "layer/core/shader_stages.h"
#include "layer/objects/shadow_layout.h"

/* A log, and the layout under which it is replayed. */
typedef struct Target {
    DescriptorLog *log;
    VkPipelineLayout layout;
} Target;

static uint32_t find_targets(CommandBuffer *cmd, VkShaderStageFlags stages, VkPipelineLayout layout,
                             Target targets[2])
{
    uint32_t count = 0;
    if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
        targets[count++] = (Target){&cmd->compute_descriptors, layout};
    const ShadowLayout *shadow = stages & RAY_STAGES ? shadow_layout_of(cmd->device, layout) : NULL;
    if (shadow)
        targets[count++] = (Target){&cmd->ray_descriptors, shadow->handle};
    return count;
}

/* Notes a command that binds for these stages. NULL unless it is to be logged. */
static CommandBuffer *begin_binding(VkCommandBuffer handle, VkShaderStageFlags stages)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    heap_state_invalidate(cmd);
    return stages & LOGGED_STAGES && cmd->device->enabled.ray_pipelines ? cmd : NULL;
}

static void check_logged(CommandBuffer *cmd, bool logged)
{
    if (!logged)
        command_buffer_fail(cmd, VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory for bound descriptors");
}

void log_pushed_descriptors(VkCommandBuffer handle, VkShaderStageFlags stages, VkPipelineLayout layout,
                            uint32_t set, uint32_t count, const VkWriteDescriptorSet *writes)
{
    CommandBuffer *cmd = begin_binding(handle, stages);
    if (!cmd)
        return;
    Target targets[2];
    for (uint32_t i = find_targets(cmd, stages, layout, targets); i--;)
        for (uint32_t j = 0; j < count; j++)
            check_logged(cmd, descriptor_log_push(targets[i].log, &cmd->pool->allocator, targets[i].layout,
                                                  set, &writes[j]));
}

static void log_bound_sets(VkCommandBuffer handle, VkShaderStageFlags stages, SetBinding *binding)
{
    CommandBuffer *cmd = begin_binding(handle, stages);
    if (!cmd)
        return;
    if (stages & RAY_STAGES)
        descriptor_log_invalidate(&cmd->compute_descriptors, true);
    Target targets[2];
    for (uint32_t i = find_targets(cmd, stages, binding->layout, targets); i--;) {
        binding->layout = targets[i].layout;
        check_logged(cmd, descriptor_log_bind(targets[i].log, &cmd->pool->allocator, binding));
    }
}

static SLOW_PATH void VKAPI_CALL log_and_bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                   VkPipelineLayout layout, uint32_t first, uint32_t count,
                                                   const VkDescriptorSet *sets, uint32_t offset_count,
                                                   const uint32_t *offsets)
{
    const Device *device = device_of(handle);
    log_bound_sets(handle, logged_stages_of(point),
                   &(SetBinding){layout, first, count, sets, offset_count, offsets});
    if (point != VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        device->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count, offsets);
}

static VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                            VkPipelineLayout layout, uint32_t first, uint32_t count,
                                            const VkDescriptorSet *sets, uint32_t offset_count,
                                            const uint32_t *offsets)
{
    if (record_cache_has(handle)) {
        CommandBuffer *cmd = record_cache_get(handle);
        if (binding_passes_through(cmd, point)) {
            cmd->device->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count,
                                                    offsets);
            return;
        }
        if (point == VK_PIPELINE_BIND_POINT_COMPUTE && count == 1 && !offset_count &&
            descriptor_log_overwrite(&cmd->compute_descriptors, layout, first, sets[0])) {
            cmd->device->next.CmdBindDescriptorSets(handle, point, layout, first, 1, sets, 0, offsets);
            return;
        }
    }
    log_and_bind_sets(handle, point, layout, first, count, sets, offset_count, offsets);
}

static VKAPI_ATTR void VKAPI_CALL bind_sets2(VkCommandBuffer handle,
                                             const VkBindDescriptorSetsInfoKHR *app_info)
{
    VkBindDescriptorSetsInfoKHR info = *app_info;
    if (!command_buffer_resolve_layout(handle, &info.pNext, &info.layout))
        return;
    const Device *device = device_of(handle);
    log_bound_sets(handle, info.stageFlags,
                   &(SetBinding){info.layout, info.firstSet, info.descriptorSetCount, info.pDescriptorSets,
                                 info.dynamicOffsetCount, info.pDynamicOffsets});
    info.stageFlags = without_ray_stages(info.stageFlags);
    if (info.stageFlags)
        device->next.CmdBindDescriptorSets2(handle, &info);
}

/* Offsets in the buffers that stay are kept, as drivers keep them. */
static VKAPI_ATTR void VKAPI_CALL bind_buffers(VkCommandBuffer handle, uint32_t count,
                                               const VkDescriptorBufferBindingInfoEXT *infos)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    heap_state_invalidate(cmd);
    cmd->bound.has_descriptor_buffers = true;
    descriptor_log_unbind_buffers(&cmd->compute_descriptors, count);
    descriptor_log_unbind_buffers(&cmd->ray_descriptors, count);
    cmd->device->next.CmdBindDescriptorBuffers(handle, count, infos);
}

/* Without offsets, the sets are of embedded samplers. */
static void log_offsets(VkCommandBuffer handle, const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    CommandBuffer *cmd = begin_binding(handle, info->stageFlags);
    if (!cmd)
        return;
    if (info->stageFlags & RAY_STAGES)
        descriptor_log_invalidate(&cmd->compute_descriptors, false);
    Target targets[2];
    for (uint32_t i = find_targets(cmd, info->stageFlags, info->layout, targets); i--;) {
        for (uint32_t j = 0; j < info->setCount; j++) {
            const BufferOffset *place =
                info->pOffsets ? &(BufferOffset){info->pBufferIndices[j], info->pOffsets[j]} : NULL;
            check_logged(cmd, descriptor_log_set_offset(targets[i].log, &cmd->pool->allocator,
                                                        targets[i].layout, info->firstSet + j, place));
        }
    }
}

static VKAPI_ATTR void VKAPI_CALL set_offsets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                              VkPipelineLayout layout, uint32_t first, uint32_t count,
                                              const uint32_t *buffers, const VkDeviceSize *offsets)
{
    const CommandBuffer *cmd = command_buffer_of(handle);
    if (!binding_passes_through(cmd, point))
        log_offsets(handle,
                    &(VkSetDescriptorBufferOffsetsInfoEXT){
                        .stageFlags = logged_stages_of(point), layout, first, count, buffers, offsets});
    if (point != VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        cmd->device->next.CmdSetDescriptorBufferOffsets(handle, point, layout, first, count, buffers,
                                                        offsets);
}

static VKAPI_ATTR void VKAPI_CALL set_offsets2(VkCommandBuffer handle,
                                               const VkSetDescriptorBufferOffsetsInfoEXT *app_info)
{
    VkSetDescriptorBufferOffsetsInfoEXT info = *app_info;
    if (!command_buffer_resolve_layout(handle, &info.pNext, &info.layout))
        return;
    log_offsets(handle, &info);
    info.stageFlags = without_ray_stages(info.stageFlags);
    if (info.stageFlags)
        device_of(handle)->next.CmdSetDescriptorBufferOffsets2(handle, &info);
}

/* lavapipe 26 writes embedded samplers into the first descriptor buffer if that is bound before them. So
 * those for rays do not wait for a trace, unless compute has something to lose. */
static void log_samplers(VkCommandBuffer handle, VkShaderStageFlags stages, VkPipelineLayout layout,
                         uint32_t set)
{
    log_offsets(handle, &(VkSetDescriptorBufferOffsetsInfoEXT){
                            .stageFlags = stages, .layout = layout, .firstSet = set, .setCount = 1});
    CommandBuffer *cmd = stages & RAY_STAGES ? command_buffer_of(handle) : NULL;
    if (cmd && !cmd->compute_descriptors.records.size && !cmd->bound.has_descriptor_buffers) {
        descriptor_log_replay(&cmd->ray_descriptors, &cmd->device->next, handle);
        descriptor_log_set_applied(&cmd->ray_descriptors, true);
    }
}

static VKAPI_ATTR void VKAPI_CALL bind_samplers(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipelineLayout layout, uint32_t set)
{
    log_samplers(handle, logged_stages_of(point), layout, set);
    if (point != VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        device_of(handle)->next.CmdBindDescriptorBufferEmbeddedSamplers(handle, point, layout, set);
}

static VKAPI_ATTR void VKAPI_CALL
bind_samplers2(VkCommandBuffer handle, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *app_info)
{
    VkBindDescriptorBufferEmbeddedSamplersInfoEXT info = *app_info;
    if (!command_buffer_resolve_layout(handle, &info.pNext, &info.layout))
        return;
    log_samplers(handle, info.stageFlags, info.layout, info.set);
    info.stageFlags = without_ray_stages(info.stageFlags);
    if (info.stageFlags)
        device_of(handle)->next.CmdBindDescriptorBufferEmbeddedSamplers2(handle, &info);
}

const Hook bind_point_hooks[] = {
    HOOK(vkCmdBindDescriptorBuffersEXT, bind_buffers),
    HOOK(vkCmdSetDescriptorBufferOffsetsEXT, set_offsets),
    HOOK(vkCmdSetDescriptorBufferOffsets2EXT, set_offsets2),
    HOOK(vkCmdBindDescriptorBufferEmbeddedSamplersEXT, bind_samplers),
    HOOK(vkCmdBindDescriptorBufferEmbeddedSamplers2EXT, bind_samplers2),
    HOOK(vkCmdBindDescriptorSets, bind_sets),
    HOOK(vkCmdBindDescriptorSets2KHR, bind_sets2),
    {0},
};
