/* What an application can ask of a ray tracing pipeline. */
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/objects/ray_pipeline.h"

#include <string.h>

static VKAPI_ATTR VkResult VKAPI_CALL get_group_handles(VkDevice device_handle, VkPipeline handle,
                                                        uint32_t first, uint32_t count, size_t size,
                                                        void *data)
{
    const Device *device = device_of(device_handle);
    const RayPipeline *pipeline = ray_pipeline_of(device, handle);
    if (!pipeline || (uint64_t)first + count > pipeline->group_count || size / sizeof(GroupHandle) < count) {
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     "cannot get %u shader group handles from %u: the pipeline is unknown or has fewer, or "
                     "the data is too small",
                     count, first);
        return VK_ERROR_UNKNOWN;
    }
    if (count)
        memcpy(data, pipeline->groups + first, count * sizeof(GroupHandle));
    return VK_SUCCESS;
}

/* The linked shader has its own stack, sized for the pipeline's recursion depth. */
static VKAPI_ATTR VkDeviceSize VKAPI_CALL get_stack_size(VkDevice device, VkPipeline pipeline, uint32_t group,
                                                         VkShaderGroupShaderKHR shader)
{
    (void)device, (void)pipeline, (void)group, (void)shader;
    return 0;
}

const Hook ray_group_hooks[] = {
    HOOK(vkGetRayTracingShaderGroupHandlesKHR, get_group_handles),
    HOOK(vkGetRayTracingCaptureReplayShaderGroupHandlesKHR, get_group_handles),
    HOOK(vkGetRayTracingShaderGroupStackSizeKHR, get_stack_size),
    {0},
};

const Hook nv_group_hooks[] = {
    HOOK(vkGetRayTracingShaderGroupHandlesNV, get_group_handles),
    {0},
};

/* A library has no executables, so the functions that take the index of one never get a library. */
static VKAPI_ATTR VkResult VKAPI_CALL get_executables(VkDevice handle, const VkPipelineInfoKHR *info,
                                                      uint32_t *count,
                                                      VkPipelineExecutablePropertiesKHR *executables)
{
    const Device *device = device_of(handle);
    const RayPipeline *pipeline = ray_pipeline_of(device, info->pipeline);
    if (pipeline && pipeline->is_library) {
        *count = 0;
        return VK_SUCCESS;
    }
    const VkResult result = device->next.GetPipelineExecutableProperties(handle, info, count, executables);
    for (uint32_t i = 0; pipeline && executables && result >= 0 && i < *count; i++)
        executables[i].stages = pipeline->stages;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_identifier(VkDevice handle, const VkPipelineInfoKHR *info,
                                                     VkBaseOutStructure *properties)
{
    const Device *device = device_of(handle);
    if (!is_ray_library(device, info->pipeline))
        return device->next.GetPipelineProperties(handle, info, properties);
    memset(((VkPipelinePropertiesIdentifierEXT *)properties)->pipelineIdentifier, 0, VK_UUID_SIZE);
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL get_shader_info(VkDevice handle, VkPipeline pipeline,
                                                      VkShaderStageFlagBits stage, VkShaderInfoTypeAMD type,
                                                      size_t *size, void *info)
{
    const Device *device = device_of(handle);
    if (is_ray_library(device, pipeline))
        return VK_ERROR_FEATURE_NOT_PRESENT;
    return device->next.GetShaderInfo(handle, pipeline,
                                      ray_pipeline_of(device, pipeline) ? VK_SHADER_STAGE_COMPUTE_BIT : stage,
                                      type, size, info);
}

const Hook ray_executable_hooks[] = {
    HOOK(vkGetPipelineExecutablePropertiesKHR, get_executables),
    HOOK(vkGetPipelinePropertiesEXT, get_identifier),
    HOOK(vkGetShaderInfoAMD, get_shader_info),
    {0},
};
