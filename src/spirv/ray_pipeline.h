/* Links the shaders of a ray tracing pipeline into one compute shader. shaders/shared/ray_pipeline.h says how
 * that is dispatched. */
#ifndef COPPICE_SPIRV_RAY_PIPELINE_H
#define COPPICE_SPIRV_RAY_PIPELINE_H

#include "spirv/heap.h"

#include <stdbool.h>

enum {
    SPIRV_MAX_RAY_SHADERS = 16384,
    SPIRV_MAX_RAY_PIPELINE_WORDS = 1 << 26, /* of its modules together */
};

typedef struct SpirvRayShader {
    uint64_t hash; /* its name in group handles: never 0, and equal only for equal shaders of one stage */
    VkShaderStageFlagBits stage;
    SpirvWords code;
    const char *entry_point;
    const VkSpecializationInfo *specialization; /* may be NULL */
    const SpirvMapping *mappings;
    uint32_t mapping_count;
} SpirvRayShader;

/* Indices of shaders, or VK_SHADER_UNUSED_KHR. */
typedef struct SpirvHitGroup {
    uint32_t any_hit;
    uint32_t intersection;
} SpirvHitGroup;

typedef struct SpirvRayPipeline {
    const SpirvRayShader *shaders; /* those with the same hash are linked once */
    uint32_t shader_count;
    const SpirvHitGroup *hit_groups;
    uint32_t hit_group_count;
    uint32_t max_recursion_depth;
    bool skips_triangles, skips_aabbs;
    const SpirvHeaps *heaps; /* NULL unless it uses descriptor heaps */
} SpirvRayPipeline;

/* Whether a module has an entry point of a ray tracing pipeline. spirv_lower leaves those out. */
bool spirv_has_ray_stages(SpirvWords code);

/* The result's entry point is "main", and it is lowered as by spirv_lower. A refusal names the shader and the
 * cause. It never returns SPIRV_UNCHANGED. */
SpirvStatus spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline, const VkAllocationCallbacks *allocator,
                                    SpirvResult *result);

#endif
