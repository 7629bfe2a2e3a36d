/* The shader stages of ray tracing pipelines, which the driver never sees. */
#ifndef COPPICE_LAYER_CORE_SHADER_STAGES_H
#define COPPICE_LAYER_CORE_SHADER_STAGES_H

#include <vulkan/vulkan_core.h>

#define RAY_STAGES                                                                                           \
    ((VkShaderStageFlags)(VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |                 \
                          VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |               \
                          VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR))

/* VK_SHADER_STAGE_ALL stays: with some bits cleared it would be invalid. */
static inline VkShaderStageFlags without_ray_stages(VkShaderStageFlags stages)
{
    return stages == VK_SHADER_STAGE_ALL ? stages : stages & ~RAY_STAGES;
}

static inline VkShaderStageFlags ray_stages_as_compute(VkShaderStageFlags stages)
{
    return stages & RAY_STAGES ? without_ray_stages(stages) | VK_SHADER_STAGE_COMPUTE_BIT : stages;
}

#endif
