/* The stages at which a submission waits for semaphores and signals them. */
#include "layer/device.h"
#include "layer/scope.h"

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *asked, VkFence fence)
{
    Device *device = device_of(queue);
    capture_save(device);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkSubmitInfo *infos = ARENA_COPY(&arena, asked, count);
    for (uint32_t i = 0; infos && i < count; i++) {
        VkPipelineStageFlags *stages =
            ARENA_COPY(&arena, infos[i].pWaitDstStageMask, infos[i].waitSemaphoreCount);
        for (uint32_t j = 0; stages && j < infos[i].waitSemaphoreCount; j++)
            stages[j] = (VkFlags)translate_stages_anywhere(stages[j], device->enabled.maintenance1);
        infos[i].pWaitDstStageMask = stages;
    }
    VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : device->next.QueueSubmit(queue, count, infos, fence);
    arena_end(&arena);
    return result;
}

static const VkSemaphoreSubmitInfo *translate_semaphores(Arena *arena, const Device *device, uint32_t count,
                                                         const VkSemaphoreSubmitInfo *asked)
{
    VkSemaphoreSubmitInfo *infos = ARENA_COPY(arena, asked, count);
    for (uint32_t i = 0; infos && i < count; i++)
        infos[i].stageMask = translate_stages_anywhere(infos[i].stageMask, device->enabled.maintenance1);
    return infos;
}

static VkResult submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *asked, VkFence fence)
{
    Device *device = device_of(queue);
    capture_save(device);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkSubmitInfo2 *infos = ARENA_COPY(&arena, asked, count);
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
