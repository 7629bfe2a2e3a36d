#include "layer/objects/ray_pipeline.h"

#include "layer/core/hook.h"
#include "layer/objects/private_data_store.h"

VkResult ray_pipelines_init(Device *device)
{
    return device_create_table(device, &device->ray_pipelines);
}

void ray_pipelines_finish(Device *device)
{
    device_free(device, device->ray_pipelines);
}

RayPipeline *ray_pipeline_of(const Device *device, VkPipeline handle)
{
    return device->ray_pipelines ? handle_table_find(device->ray_pipelines, (uint64_t)handle) : NULL;
}

bool is_ray_library(const Device *device, VkPipeline handle)
{
    const RayPipeline *pipeline = ray_pipeline_of(device, handle);
    return pipeline && pipeline->is_library;
}

RayPipeline *ray_pipeline_allocate(const Device *device, const VkAllocationCallbacks *allocator,
                                   uint32_t shader_count, uint32_t group_count)
{
    const size_t size =
        group_count * (sizeof(GroupHandle) + sizeof(SpirvHitGroup)) + shader_count * sizeof(RayShader *);
    RayPipeline *pipeline = device_allocate_object(device, allocator, sizeof *pipeline + size);
    if (pipeline) {
        pipeline->hit_groups = (SpirvHitGroup *)(pipeline->groups + group_count);
        pipeline->shaders = (RayShader **)(pipeline->hit_groups + group_count);
    }
    return pipeline;
}

void ray_pipeline_release_shaders(const Device *device, RayPipeline *pipeline)
{
    while (pipeline->shader_count)
        ray_shader_release(device, pipeline->shaders[--pipeline->shader_count]);
}

void ray_pipeline_free(const Device *device, const VkAllocationCallbacks *allocator, RayPipeline *pipeline)
{
    ray_pipeline_release_shaders(device, pipeline);
    shadow_layout_release(device, pipeline->layout);
    device_free(device, pipeline->captured);
    device_free_object(device, allocator, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice device_handle, VkPipeline handle,
                                                   const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    RayPipeline *pipeline = handle_table_take(device->ray_pipelines, (uint64_t)handle);
    if (pipeline && pipeline->is_library)
        private_data_remove_object(device, (uint64_t)handle);
    else
        device->next.DestroyPipeline(device_handle, handle, allocator);
    if (pipeline)
        ray_pipeline_free(device, allocator, pipeline);
}

const Hook ray_pipeline_hooks[] = {
    HOOK(vkDestroyPipeline, destroy_pipeline),
    {0},
};
