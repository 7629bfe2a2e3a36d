/* The stages and accesses of subpass dependencies. */
#include "layer/device.h"
#include "layer/scope.h"

static VkResult create_render_pass(VkDevice handle, const VkRenderPassCreateInfo *asked,
                                   const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkRenderPassCreateInfo info = *asked;
    VkSubpassDependency *dependencies = ARENA_COPY(&arena, info.pDependencies, info.dependencyCount);
    for (uint32_t i = 0; dependencies && i < info.dependencyCount; i++)
        TRANSLATE_MASKS(&dependencies[i], VkFlags, device->enabled.maintenance1);
    info.pDependencies = dependencies;
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateRenderPass(handle, &info, allocator, pass);
    arena_end(&arena);
    return result;
}

static VkResult create_render_pass2(VkDevice handle, const VkRenderPassCreateInfo2 *asked,
                                    const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkRenderPassCreateInfo2 info = *asked;
    VkSubpassDependency2 *dependencies = ARENA_COPY(&arena, info.pDependencies, info.dependencyCount);
    for (uint32_t i = 0; dependencies && i < info.dependencyCount; i++) {
        TRANSLATE_MASKS(&dependencies[i], VkFlags, device->enabled.maintenance1);
        VkMemoryBarrier2 *wide = chain_edit(&arena, &dependencies[i], VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        if (wide)
            TRANSLATE_MASKS(wide, VkFlags64, device->enabled.maintenance1);
    }
    info.pDependencies = dependencies;
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateRenderPass2(handle, &info, allocator, pass);
    arena_end(&arena);
    return result;
}

const Hook render_pass_hooks[] = {
    HOOK(vkCreateRenderPass, create_render_pass),
    HOOK(vkCreateRenderPass2, create_render_pass2),
    {0},
};
