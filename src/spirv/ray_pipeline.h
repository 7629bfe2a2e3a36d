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

/* A shader that has been parsed and lowered. It never changes, so any number of threads may link it. */
typedef struct SpirvPreparedShader SpirvPreparedShader;

typedef struct SpirvRayShader {
    uint64_t hash; /* its name in group handles: never 0, and equal only for equal shaders of one stage */
    VkShaderStageFlagBits stage;
    SpirvWords code;
    const char *entry_point;
    const VkSpecializationInfo *specialization; /* may be NULL */
    const SpirvMapping *mappings;
    uint32_t mapping_count;
    const SpirvPreparedShader *prepared; /* may be NULL */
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
    SpirvForm form;
    bool stays_unoptimized;        /* so that it can be read: functions and variables keep their names */
    bool has_uniform_control_flow; /* shaderSubgroupUniformControlFlow is enabled */
    bool steals_work;              /* as shaders/ray_pipeline/work_stealing.glsl describes */
    uint32_t max_subgroup_size;    /* needed for that alone */
} SpirvRayPipeline;

/* shaders/ray_pipeline/runtime.comp, compiled and through optimize_runtime.c. */
SpirvWords spirv_ray_runtime(SpirvForm form);

/* Whether a module has an entry point of a ray tracing pipeline. spirv_lower leaves those out. */
bool spirv_has_ray_stages(SpirvWords code);

/* Whether a module declares a capability by which it could tell the size of its subgroup. */
bool spirv_uses_subgroups(SpirvWords code);

/* False, with the cause in `result`, if a pipeline could not be linked with so many stages or levels. */
bool spirv_check_ray_limits(uint64_t shader_count, uint32_t recursion_depth, SpirvResult *result);

/* Does beforehand all that linking would do for each shader on its own, and sets `prepared` in at least one
 * shader of each hash. Even after a failure, the caller frees those that are set. Of `heaps` only the strides
 * count. `result` gets no words. */
SpirvStatus spirv_prepare_ray_shaders(SpirvRayShader *shaders, uint32_t count, const SpirvHeaps *heaps,
                                      const VkAllocationCallbacks *allocator, SpirvResult *result);
/* It accepts NULL. */
void spirv_prepared_shader_free(const SpirvPreparedShader *prepared, const VkAllocationCallbacks *allocator);

/* The result's entry point is "main", and it is lowered as by spirv_lower. A refusal names the shader and the
 * cause. It never returns SPIRV_UNCHANGED. */
SpirvStatus spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline, const VkAllocationCallbacks *allocator,
                                    SpirvResult *result);

#endif
