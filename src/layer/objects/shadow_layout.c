#include "layer/objects/shadow_layout.h"

#include "layer/core/hook.h"
#include "layer/core/shader_stages.h"
#include "shared/ray_pipeline.h"

VkResult shadow_layouts_init(Device *device)
{
    return device_create_table(device, &device->shadow_layouts);
}

void shadow_layouts_finish(Device *device)
{
    device_free(device, device->shadow_layouts);
}

ShadowLayout *shadow_layout_of(const Device *device, VkPipelineLayout layout)
{
    return handle_table_find(device->shadow_layouts, (uint64_t)layout);
}

void shadow_layout_release(const Device *device, ShadowLayout *shadow)
{
    if (!shadow || --shadow->references)
        return;
    device->next.DestroyPipelineLayout(device->handle, shadow->handle, host_callbacks(&device->allocator));
    device_free(device, shadow);
}

void push_ranges_translate(Arena *arena, uint32_t *count, const VkPushConstantRange **ranges)
{
    VkPushConstantRange *kept = ARENA_COPY(arena, *ranges, *count);
    uint32_t kept_count = 0;
    for (uint32_t i = 0; kept && i < *count; i++) {
        kept[i].stageFlags = without_ray_stages(kept[i].stageFlags);
        if (kept[i].stageFlags)
            kept[kept_count++] = kept[i];
    }
    *count = kept_count;
    *ranges = kept_count ? kept : NULL; /* as a shader object with heaps must have it */
}

/* It cannot wait for a pipeline that needs it, as the set layouts may be gone by then. And it may outlive
 * `layout`, so it uses the device's allocator. */
static VkResult create_shadow(const Device *device, VkPipelineLayoutCreateInfo info, VkPipelineLayout layout)
{
    static const VkPushConstantRange arguments = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(TraceArguments)};
    info.pushConstantRangeCount = 1;
    info.pPushConstantRanges = &arguments;
    ShadowLayout *shadow = device_allocate(device, sizeof *shadow);
    if (!shadow)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = device->next.CreatePipelineLayout(device->handle, &info,
                                                        host_callbacks(&device->allocator), &shadow->handle);
    if (result != VK_SUCCESS) {
        device_free(device, shadow);
        return result;
    }
    shadow->references = 1;
    result = handle_table_add(device->shadow_layouts, (uint64_t)layout, &shadow->entry);
    if (result != VK_SUCCESS)
        shadow_layout_release(device, shadow);
    return result;
}

VkResult pipeline_layout_create(const Device *device, const VkPipelineLayoutCreateInfo *app_info,
                                const VkAllocationCallbacks *allocator, VkPipelineLayout *layout)
{
    VkDevice handle = device->handle;
    if (!device_has_ray_pipelines(device))
        return device->next.CreatePipelineLayout(handle, app_info, allocator, layout);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkPipelineLayoutCreateInfo info = *app_info;
    push_ranges_translate(&arena, &info.pushConstantRangeCount, &info.pPushConstantRanges);
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreatePipelineLayout(handle, &info, allocator, layout);
    arena_end(&arena);
    if (result != VK_SUCCESS)
        return result;
    result = create_shadow(device, *app_info, *layout);
    if (result != VK_SUCCESS)
        device->next.DestroyPipelineLayout(handle, *layout, allocator);
    return result;
}

void pipeline_layout_destroy(const Device *device, VkPipelineLayout layout,
                             const VkAllocationCallbacks *allocator)
{
    if (device_has_ray_pipelines(device))
        shadow_layout_release(device, handle_table_take(device->shadow_layouts, (uint64_t)layout));
    device->next.DestroyPipelineLayout(device->handle, layout, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_layout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkPipelineLayout *layout)
{
    return pipeline_layout_create(device_of(handle), info, allocator, layout);
}

static VKAPI_ATTR void VKAPI_CALL destroy_layout(VkDevice handle, VkPipelineLayout layout,
                                                 const VkAllocationCallbacks *allocator)
{
    pipeline_layout_destroy(device_of(handle), layout, allocator);
}

const Hook shadow_layout_hooks[] = {
    HOOK(vkCreatePipelineLayout, create_layout),
    HOOK(vkDestroyPipelineLayout, destroy_layout),
    {0},
};
