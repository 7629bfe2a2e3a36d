/* The masks of pipeline barriers and events. */
#include "layer/commands/command_buffer.h"
#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/device/buffer_usage.h"
#include "layer/synchronization/masks.h"

/* What translating one command needs. */
typedef struct Translation {
    const DeviceDispatch *next;
    bool transfer_includes_copies;
    Arena arena;
} Translation;

static bool transfer_includes_copies(const Device *device, VkCommandBuffer handle)
{
    return device->enabled.maintenance1 && command_buffer_of(handle)->pool->supports_compute;
}

static void translation_begin(Translation *translation, VkCommandBuffer handle)
{
    const Device *device = device_of(handle);
    translation->next = &device->next;
    translation->transfer_includes_copies = transfer_includes_copies(device, handle);
    arena_begin(&translation->arena, &device->allocator);
}

/* The arguments that vkCmdPipelineBarrier and vkCmdWaitEvents share. */
typedef struct Barriers {
    VkPipelineStageFlags source, destination;
    uint32_t memory_count, buffer_count, image_count;
    const VkMemoryBarrier *memory;
    const VkBufferMemoryBarrier *buffers;
    const VkImageMemoryBarrier *images;
} Barriers;

static bool translate_barriers(Translation *translation, Barriers *barriers)
{
    VkMemoryBarrier *memory = ARENA_COPY(&translation->arena, barriers->memory, barriers->memory_count);
    VkBufferMemoryBarrier *buffers =
        ARENA_COPY(&translation->arena, barriers->buffers, barriers->buffer_count);
    VkImageMemoryBarrier *images = ARENA_COPY(&translation->arena, barriers->images, barriers->image_count);
    if (translation->arena.failed)
        return false;
    for (uint32_t i = 0; i < barriers->memory_count; i++)
        TRANSLATE_ACCESS(&memory[i], VkFlags, barriers->source, barriers->destination,
                         translation->transfer_includes_copies);
    for (uint32_t i = 0; i < barriers->buffer_count; i++)
        TRANSLATE_ACCESS(&buffers[i], VkFlags, barriers->source, barriers->destination,
                         translation->transfer_includes_copies);
    for (uint32_t i = 0; i < barriers->image_count; i++)
        TRANSLATE_ACCESS(&images[i], VkFlags, barriers->source, barriers->destination, false);
    barriers->source = (VkFlags)translate_stages(barriers->source, translation->transfer_includes_copies);
    barriers->destination =
        (VkFlags)translate_stages(barriers->destination, translation->transfer_includes_copies);
    barriers->memory = memory;
    barriers->buffers = buffers;
    barriers->images = images;
    return true;
}

static void translate_range_barriers(Translation *translation, VkDependencyInfo *info)
{
    VkMemoryRangeBarriersInfoKHR *ranges =
        chain_edit(&translation->arena, info, VK_STRUCTURE_TYPE_MEMORY_RANGE_BARRIERS_INFO_KHR);
    if (!ranges)
        return;
    VkMemoryRangeBarrierKHR *barriers =
        ARENA_COPY(&translation->arena, ranges->pMemoryRangeBarriers, ranges->memoryRangeBarrierCount);
    for (uint32_t i = 0; barriers && i < ranges->memoryRangeBarrierCount; i++) {
        TRANSLATE_MASKS(&barriers[i], VkFlags64, translation->transfer_includes_copies);
        barriers[i].addressFlags = translate_address_flags(barriers[i].addressFlags);
    }
    ranges->pMemoryRangeBarriers = barriers;
}

/* One may be in the chain by itself, and several in a list. */
static void translate_tensor_barriers(Translation *translation, VkDependencyInfo *info)
{
    VkTensorMemoryBarrierARM *single =
        chain_edit(&translation->arena, info, VK_STRUCTURE_TYPE_TENSOR_MEMORY_BARRIER_ARM);
    if (single)
        TRANSLATE_MASKS(single, VkFlags64, translation->transfer_includes_copies);
    VkTensorDependencyInfoARM *list =
        chain_edit(&translation->arena, info, VK_STRUCTURE_TYPE_TENSOR_DEPENDENCY_INFO_ARM);
    if (!list)
        return;
    VkTensorMemoryBarrierARM *barriers =
        ARENA_COPY(&translation->arena, list->pTensorMemoryBarriers, list->tensorMemoryBarrierCount);
    for (uint32_t i = 0; barriers && i < list->tensorMemoryBarrierCount; i++)
        TRANSLATE_MASKS(&barriers[i], VkFlags64, translation->transfer_includes_copies);
    list->pTensorMemoryBarriers = barriers;
}

static bool translate_dependency(Translation *translation, VkDependencyInfo *info)
{
    if (info->pNext) {
        translate_range_barriers(translation, info);
        translate_tensor_barriers(translation, info);
    }
    VkMemoryBarrier2 *memory =
        ARENA_COPY(&translation->arena, info->pMemoryBarriers, info->memoryBarrierCount);
    VkBufferMemoryBarrier2 *buffers =
        ARENA_COPY(&translation->arena, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
    VkImageMemoryBarrier2 *images =
        ARENA_COPY(&translation->arena, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
    if (translation->arena.failed)
        return false;
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        TRANSLATE_MASKS(&memory[i], VkFlags64, translation->transfer_includes_copies);
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++)
        TRANSLATE_MASKS(&buffers[i], VkFlags64, translation->transfer_includes_copies);
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
        TRANSLATE_MASKS(&images[i], VkFlags64, translation->transfer_includes_copies);
    info->pMemoryBarriers = memory;
    info->pBufferMemoryBarriers = buffers;
    info->pImageMemoryBarriers = images;
    return true;
}

static VKAPI_ATTR void VKAPI_CALL pipeline_barrier(VkCommandBuffer handle, VkPipelineStageFlags source,
                                                   VkPipelineStageFlags destination, VkDependencyFlags flags,
                                                   uint32_t memory_count, const VkMemoryBarrier *memory,
                                                   uint32_t buffer_count,
                                                   const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                                   const VkImageMemoryBarrier *images)
{
    Translation translation;
    translation_begin(&translation, handle);
    Barriers barriers = {source,      destination, memory_count, buffer_count,
                         image_count, memory,      buffers,      images};
    if (translate_barriers(&translation, &barriers))
        translation.next->CmdPipelineBarrier(handle, barriers.source, barriers.destination, flags,
                                             memory_count, barriers.memory, buffer_count, barriers.buffers,
                                             image_count, barriers.images);
    command_buffer_end_arena(handle, &translation.arena);
}

static VKAPI_ATTR void VKAPI_CALL wait_events(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                              VkPipelineStageFlags source, VkPipelineStageFlags destination,
                                              uint32_t memory_count, const VkMemoryBarrier *memory,
                                              uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                              uint32_t image_count, const VkImageMemoryBarrier *images)
{
    Translation translation;
    translation_begin(&translation, handle);
    Barriers barriers = {source,      destination, memory_count, buffer_count,
                         image_count, memory,      buffers,      images};
    if (translate_barriers(&translation, &barriers))
        translation.next->CmdWaitEvents(handle, count, events, barriers.source, barriers.destination,
                                        memory_count, barriers.memory, buffer_count, barriers.buffers,
                                        image_count, barriers.images);
    command_buffer_end_arena(handle, &translation.arena);
}

static VKAPI_ATTR void VKAPI_CALL pipeline_barrier2(VkCommandBuffer handle, const VkDependencyInfo *app_info)
{
    Translation translation;
    translation_begin(&translation, handle);
    VkDependencyInfo info = *app_info;
    if (translate_dependency(&translation, &info))
        translation.next->CmdPipelineBarrier2(handle, &info);
    command_buffer_end_arena(handle, &translation.arena);
}

static VKAPI_ATTR void VKAPI_CALL set_event2(VkCommandBuffer handle, VkEvent event,
                                             const VkDependencyInfo *app_info)
{
    Translation translation;
    translation_begin(&translation, handle);
    VkDependencyInfo info = *app_info;
    if (translate_dependency(&translation, &info))
        translation.next->CmdSetEvent2(handle, event, &info);
    command_buffer_end_arena(handle, &translation.arena);
}

static VKAPI_ATTR void VKAPI_CALL wait_events2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                               const VkDependencyInfo *app_info)
{
    Translation translation;
    translation_begin(&translation, handle);
    VkDependencyInfo *infos = ARENA_COPY(&translation.arena, app_info, count);
    for (uint32_t i = 0; infos && i < count; i++)
        translate_dependency(&translation, &infos[i]);
    if (!translation.arena.failed)
        translation.next->CmdWaitEvents2(handle, count, events, infos);
    command_buffer_end_arena(handle, &translation.arena);
}

static VKAPI_ATTR void VKAPI_CALL set_event(VkCommandBuffer handle, VkEvent event,
                                            VkPipelineStageFlags stages)
{
    const Device *device = device_of(handle);
    device->next.CmdSetEvent(handle, event,
                             (VkFlags)translate_stages(stages, transfer_includes_copies(device, handle)));
}

static VKAPI_ATTR void VKAPI_CALL reset_event(VkCommandBuffer handle, VkEvent event,
                                              VkPipelineStageFlags stages)
{
    const Device *device = device_of(handle);
    device->next.CmdResetEvent(handle, event,
                               (VkFlags)translate_stages(stages, transfer_includes_copies(device, handle)));
}

static VKAPI_ATTR void VKAPI_CALL reset_event2(VkCommandBuffer handle, VkEvent event,
                                               VkPipelineStageFlags2 stages)
{
    const Device *device = device_of(handle);
    device->next.CmdResetEvent2(handle, event,
                                translate_stages(stages, transfer_includes_copies(device, handle)));
}

const Hook barrier_hooks[] = {
    HOOK(vkCmdPipelineBarrier, pipeline_barrier),
    HOOK(vkCmdPipelineBarrier2, pipeline_barrier2),
    HOOK(vkCmdSetEvent, set_event),
    HOOK(vkCmdSetEvent2, set_event2),
    HOOK(vkCmdResetEvent, reset_event),
    HOOK(vkCmdResetEvent2, reset_event2),
    HOOK(vkCmdWaitEvents, wait_events),
    HOOK(vkCmdWaitEvents2, wait_events2),
    {0},
};
