/* The masks of subpass dependencies. */
#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/device/device.h"
#include "layer/synchronization/masks.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass(VkDevice handle,
                                                         const VkRenderPassCreateInfo *app_info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkRenderPass *pass)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkRenderPassCreateInfo info = *app_info;
    VkSubpassDependency *dependencies = ARENA_COPY(&arena, info.pDependencies, info.dependencyCount);
    for (uint32_t i = 0; dependencies && i < info.dependencyCount; i++)
        TRANSLATE_MASKS(&dependencies[i], VkFlags, device->enabled.maintenance1);
    info.pDependencies = dependencies;
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateRenderPass(handle, &info, allocator, pass);
    arena_end(&arena);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_render_pass2(VkDevice handle,
                                                          const VkRenderPassCreateInfo2 *app_info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkRenderPass *pass)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkRenderPassCreateInfo2 info = *app_info;
    VkSubpassDependency2 *dependencies = ARENA_COPY(&arena, info.pDependencies, info.dependencyCount);
    for (uint32_t i = 0; dependencies && i < info.dependencyCount; i++) {
        TRANSLATE_MASKS(&dependencies[i], VkFlags, device->enabled.maintenance1);
        VkMemoryBarrier2 *barrier2 = chain_edit(&arena, &dependencies[i], VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        if (barrier2)
            TRANSLATE_MASKS(barrier2, VkFlags64, device->enabled.maintenance1);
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
