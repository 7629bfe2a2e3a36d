/* Gathers the shaders and groups of a ray tracing pipeline, from its create info and from its libraries. */
#ifndef COPPICE_LAYER_PIPELINES_RAY_GATHERING_H
#define COPPICE_LAYER_PIPELINES_RAY_GATHERING_H

#include "layer/objects/ray_pipeline.h"

enum {
    /* Nested libraries can multiply the groups. This keeps a record within 40 MiB. */
    MAX_SHADER_GROUPS = 1 << 20
};

/* NULL unless the pipeline is to be made from a binary. */
const VkPipelineBinaryInfoKHR *ray_pipeline_binaries(const VkRayTracingPipelineCreateInfoKHR *info);

/* The record has no handle yet. Bad input is logged. */
VkResult ray_pipeline_gather(const Device *device, const VkRayTracingPipelineCreateInfoKHR *info,
                             const VkAllocationCallbacks *allocator, RayPipeline **gathered);

#endif
