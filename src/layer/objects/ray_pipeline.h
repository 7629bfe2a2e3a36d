/* The layer's record of a ray tracing pipeline. The handle of one that can be bound is that of the driver's
 * compute pipeline. A library is nothing to the driver, and its handle is the record's address. */
#ifndef COPPICE_LAYER_OBJECTS_RAY_PIPELINE_H
#define COPPICE_LAYER_OBJECTS_RAY_PIPELINE_H

#include "layer/objects/ray_binary.h"
#include "layer/objects/shadow_layout.h"
#include "shared/ray_pipeline.h"

/* The arrays have the pipeline's own members first, and then those of each library. */
typedef struct RayPipeline {
    HandleEntry entry;
    bool is_library, uses_heaps;
    ShadowLayout *layout; /* NULL in a library, and with descriptor heaps */
    RayBinary *captured;  /* until it is released, if the application asked for it */
    VkShaderStageFlags stages;
    VkPipelineRobustnessCreateInfoEXT robustness; /* the most that any shader asks for */
    uint32_t shader_count, hit_group_count, group_count;
    uint32_t deferred_count; /* the shaders that vkCompileDeferredNV may name */
    RayShader **shaders;     /* only a library keeps them */
    SpirvHitGroup *hit_groups;
    GroupHandle groups[];
} RayPipeline;

VkResult ray_pipelines_init(Device *device);
void ray_pipelines_finish(Device *device);

/* NULL for any other kind of pipeline. */
RayPipeline *ray_pipeline_of(const Device *device, VkPipeline handle);
bool is_ray_library(const Device *device, VkPipeline handle);

/* An empty record with room for so many shaders and groups, or NULL. */
RayPipeline *ray_pipeline_allocate(const Device *device, const VkAllocationCallbacks *allocator,
                                   uint32_t shader_count, uint32_t group_count);
void ray_pipeline_release_shaders(const Device *device, RayPipeline *pipeline);
void ray_pipeline_free(const Device *device, const VkAllocationCallbacks *allocator, RayPipeline *pipeline);

#endif
