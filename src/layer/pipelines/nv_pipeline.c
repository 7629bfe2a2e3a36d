/* Creates the pipelines of VK_NV_ray_tracing, as KHR ones. */
#include "layer/core/arena.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/objects/ray_pipeline.h"
#include "layer/pipelines/ray_creation.h"

#include <string.h>

/* Some programs name a miss shader, in a group for shadow rays that skip closest-hit shaders. */
static uint32_t closest_hit_of(const Device *device, const VkRayTracingPipelineCreateInfoNV *info,
                               uint32_t group)
{
    const uint32_t index = info->pGroups[group].closestHitShader;
    if (info->pGroups[group].type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_NV ||
        index >= info->stageCount || info->pStages[index].stage != VK_SHADER_STAGE_MISS_BIT_NV)
        return index;
    instance_log(
        device->instance, COPPICE_LOG_WARNING,
        "vkCreateRayTracingPipelinesNV: the closestHitShader of group %u is a miss shader, and is ignored",
        group);
    return VK_SHADER_UNUSED_NV;
}

static VkRayTracingPipelineCreateInfoKHR translate_info(Arena *arena, const Device *device,
                                                        const VkRayTracingPipelineCreateInfoNV *info)
{
    VkRayTracingShaderGroupCreateInfoKHR *groups = arena_allocate(arena, info->groupCount * sizeof *groups);
    for (uint32_t i = 0; groups && i < info->groupCount; i++)
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            .type = info->pGroups[i].type,
            .generalShader = info->pGroups[i].generalShader,
            .closestHitShader = closest_hit_of(device, info, i),
            .anyHitShader = info->pGroups[i].anyHitShader,
            .intersectionShader = info->pGroups[i].intersectionShader,
        };
    return (VkRayTracingPipelineCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .pNext = info->pNext,
        .flags = info->flags,
        .stageCount = info->stageCount,
        .pStages = info->pStages,
        .groupCount = info->groupCount,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = info->maxRecursionDepth,
        .layout = info->layout,
        .basePipelineHandle = info->basePipelineHandle,
        .basePipelineIndex = info->basePipelineIndex,
    };
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                       const VkRayTracingPipelineCreateInfoNV *nv_infos,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *pipelines)
{
    memset(pipelines, 0, count * sizeof(VkPipeline));
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkRayTracingPipelineCreateInfoKHR *infos = arena_allocate(&arena, count * sizeof *infos);
    for (uint32_t i = 0; infos && i < count; i++)
        infos[i] = translate_info(&arena, device, &nv_infos[i]);
    const VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                         : create_ray_pipelines(handle, VK_NULL_HANDLE, cache, count, infos,
                                                                allocator, pipelines);
    arena_end(&arena);
    return result;
}

/* The shaders are linked into one, so all were compiled when the pipeline was created. */
static VKAPI_ATTR VkResult VKAPI_CALL compile_deferred(VkDevice device_handle, VkPipeline handle,
                                                       uint32_t shader)
{
    const Device *device = device_of(device_handle);
    const RayPipeline *pipeline = ray_pipeline_of(device, handle);
    if (pipeline && shader < pipeline->deferred_count)
        return VK_SUCCESS;
    instance_log(device->instance, COPPICE_LOG_ERROR,
                 "vkCompileDeferredNV: the pipeline has no shader %u, or lacks "
                 "VK_PIPELINE_CREATE_DEFER_COMPILE_BIT_NV",
                 shader);
    return VK_ERROR_UNKNOWN;
}

const Hook nv_pipeline_hooks[] = {
    HOOK(vkCreateRayTracingPipelinesNV, create_pipelines),
    HOOK(vkCompileDeferredNV, compile_deferred),
    {0},
};
