#include "layer/descriptors/bind_points.h"

#include "layer/commands/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/core/shader_stages.h"
#include "layer/objects/shadow_layout.h"

#define LOGGED_STAGES (VK_SHADER_STAGE_COMPUTE_BIT | RAY_STAGES)

VkShaderStageFlags logged_stages_of(VkPipelineBindPoint point)
{
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        return RAY_STAGES;
    return point == VK_PIPELINE_BIND_POINT_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT : 0;
}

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

static void check_logged(CommandBuffer *cmd, bool logged)
{
    if (!logged)
        command_buffer_fail(cmd, VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory for bound descriptors");
}

void log_pushed_descriptors(const Device *device, VkCommandBuffer handle, VkShaderStageFlags stages,
                            VkPipelineLayout layout, uint32_t set, uint32_t count,
                            const VkWriteDescriptorSet *writes)
{
    if (!device_has_ray_pipelines(device) || !(stages & LOGGED_STAGES))
        return;
    CommandBuffer *cmd = command_buffer_of(handle);
    Target targets[2];
    for (uint32_t i = find_targets(cmd, stages, layout, targets); i--;)
        for (uint32_t j = 0; j < count; j++)
            check_logged(cmd, descriptor_log_push(targets[i].log, &cmd->pool->allocator, targets[i].layout,
                                                  set, &writes[j]));
}

static void log_bound_sets(VkCommandBuffer handle, VkShaderStageFlags stages, SetBinding binding)
{
    if (!(stages & LOGGED_STAGES))
        return;
    CommandBuffer *cmd = command_buffer_of(handle);
    Target targets[2];
    for (uint32_t i = find_targets(cmd, stages, binding.layout, targets); i--;) {
        binding.layout = targets[i].layout;
        check_logged(cmd, descriptor_log_bind(targets[i].log, &cmd->pool->allocator, &binding));
    }
}

static VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer handle, VkPipelineBindPoint point,
                                            VkPipelineLayout layout, uint32_t first, uint32_t count,
                                            const VkDescriptorSet *sets, uint32_t offset_count,
                                            const uint32_t *offsets)
{
    log_bound_sets(handle, logged_stages_of(point),
                   (SetBinding){layout, first, count, sets, offset_count, offsets});
    if (point != VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        device_of(handle)->next.CmdBindDescriptorSets(handle, point, layout, first, count, sets, offset_count,
                                                      offsets);
}

static VKAPI_ATTR void VKAPI_CALL bind_sets2(VkCommandBuffer handle,
                                             const VkBindDescriptorSetsInfoKHR *app_info)
{
    VkBindDescriptorSetsInfoKHR info = *app_info;
    log_bound_sets(handle, info.stageFlags,
                   (SetBinding){info.layout, info.firstSet, info.descriptorSetCount, info.pDescriptorSets,
                                info.dynamicOffsetCount, info.pDynamicOffsets});
    info.stageFlags = without_ray_stages(info.stageFlags);
    if (info.stageFlags)
        device_of(handle)->next.CmdBindDescriptorSets2(handle, &info);
}

const Hook bind_point_hooks[] = {
    HOOK(vkCmdBindDescriptorSets, bind_sets),
    HOOK(vkCmdBindDescriptorSets2KHR, bind_sets2),
    {0},
};
