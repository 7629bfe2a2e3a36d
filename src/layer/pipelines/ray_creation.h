/* The hook of vkCreateRayTracingPipelinesKHR, which that of VK_NV_ray_tracing is translated into. */
#ifndef COPPICE_LAYER_PIPELINES_RAY_CREATION_H
#define COPPICE_LAYER_PIPELINES_RAY_CREATION_H

#include <vulkan/vulkan_core.h>

VKAPI_ATTR VkResult VKAPI_CALL create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
                                                    VkPipelineCache cache, uint32_t count,
                                                    const VkRayTracingPipelineCreateInfoKHR *infos,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkPipeline *pipelines);

#endif
