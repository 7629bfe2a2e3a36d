/* On a device with ray tracing pipelines, logs the descriptors of the compute and the ray tracing bind point.
 * Those for rays reach the driver only at a trace. */
#ifndef COPPICE_LAYER_DESCRIPTORS_BIND_POINTS_H
#define COPPICE_LAYER_DESCRIPTORS_BIND_POINTS_H

#include "layer/commands/command_buffer.h"
#include "layer/core/shader_stages.h"

#define LOGGED_STAGES (VK_SHADER_STAGE_COMPUTE_BIT | RAY_STAGES)

/* Newer commands name bind points by their stages. 0 for one that has no log. */
static inline VkShaderStageFlags logged_stages_of(VkPipelineBindPoint point)
{
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        return RAY_STAGES;
    return point == VK_PIPELINE_BIND_POINT_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT : 0;
}

/* Whether descriptors that are bound for draws leave the layer nothing to note. */
static inline bool binding_passes_through(const CommandBuffer *cmd, VkPipelineBindPoint point)
{
    return point == VK_PIPELINE_BIND_POINT_GRAPHICS && !cmd->bound.has_heaps_or_push_data;
}

/* The writes are already translated. */
void log_pushed_descriptors(VkCommandBuffer handle, VkShaderStageFlags stages, VkPipelineLayout layout,
                            uint32_t set, uint32_t count, const VkWriteDescriptorSet *writes);

#endif
