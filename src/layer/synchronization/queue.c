/* The stages at which a submission waits for semaphores and signals them. */
#include "layer/core/arena.h"
#include "layer/core/hook.h"
#include "layer/debugging/capture.h"
#include "layer/synchronization/masks.h"

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count, const VkSubmitInfo *app_infos,
                                             VkFence fence)
{
    Device *device = device_of(queue);
    capture_save(device);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkSubmitInfo *infos = ARENA_COPY(&arena, app_infos, count);
    for (uint32_t i = 0; infos && i < count; i++) {
        VkPipelineStageFlags *stages =
            ARENA_COPY(&arena, infos[i].pWaitDstStageMask, infos[i].waitSemaphoreCount);
        for (uint32_t j = 0; stages && j < infos[i].waitSemaphoreCount; j++)
            stages[j] = (VkFlags)translate_stages_for_any_queue(stages[j], device->enabled.maintenance1);
        infos[i].pWaitDstStageMask = stages;
    }
    VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : device->next.QueueSubmit(queue, count, infos, fence);
    arena_end(&arena);
    return result;
}

static const VkSemaphoreSubmitInfo *translate_semaphores(Arena *arena, const Device *device, uint32_t count,
                                                         const VkSemaphoreSubmitInfo *app_infos)
{
    VkSemaphoreSubmitInfo *infos = ARENA_COPY(arena, app_infos, count);
    for (uint32_t i = 0; infos && i < count; i++)
        infos[i].stageMask = translate_stages_for_any_queue(infos[i].stageMask, device->enabled.maintenance1);
    return infos;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *app_infos,
                                              VkFence fence)
{
    Device *device = device_of(queue);
    capture_save(device);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkSubmitInfo2 *infos = ARENA_COPY(&arena, app_infos, count);
    for (uint32_t i = 0; infos && i < count; i++) {
        VkSubmitInfo2 *info = &infos[i];
        info->pWaitSemaphoreInfos =
            translate_semaphores(&arena, device, info->waitSemaphoreInfoCount, info->pWaitSemaphoreInfos);
        info->pSignalSemaphoreInfos =
            translate_semaphores(&arena, device, info->signalSemaphoreInfoCount, info->pSignalSemaphoreInfos);
    }
    VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : device->next.QueueSubmit2(queue, count, infos, fence);
    arena_end(&arena);
    return result;
}

const Hook queue_hooks[] = {
    HOOK(vkQueueSubmit, submit),
    HOOK(vkQueueSubmit2, submit2),
    {0},
};
