/* The commands that name stages or accesses: barriers, events, timestamps and markers. */
#include "layer/command_buffer.h"
#include "layer/scope.h"

/* One command on its way down. */
typedef struct Command {
    const DeviceDispatch *next;
    bool transfers_copy;
    Arena arena;
} Command;

static bool transfers_copy(const Device *device, VkCommandBuffer handle)
{
    return device->enabled.maintenance1 && command_buffer_of(handle)->pool->computes;
}

static void command_begin(Command *command, VkCommandBuffer handle)
{
    const Device *device = device_of(handle);
    command->next = &device->next;
    command->transfers_copy = transfers_copy(device, handle);
    arena_begin(&command->arena, &device->allocator);
}

/* The arguments that vkCmdPipelineBarrier and vkCmdWaitEvents share. */
typedef struct Barriers {
    VkPipelineStageFlags source, destination;
    uint32_t memory_count, buffer_count, image_count;
    const VkMemoryBarrier *memory;
    const VkBufferMemoryBarrier *buffers;
    const VkImageMemoryBarrier *images;
} Barriers;

static bool translate_barriers(Command *command, Barriers *all)
{
    VkMemoryBarrier *memory = ARENA_COPY(&command->arena, all->memory, all->memory_count);
    VkBufferMemoryBarrier *buffers = ARENA_COPY(&command->arena, all->buffers, all->buffer_count);
    VkImageMemoryBarrier *images = ARENA_COPY(&command->arena, all->images, all->image_count);
    if (command->arena.failed)
        return false;
    for (uint32_t i = 0; i < all->memory_count; i++)
        TRANSLATE_ACCESS(&memory[i], VkFlags, all->source, all->destination, command->transfers_copy);
    for (uint32_t i = 0; i < all->buffer_count; i++)
        TRANSLATE_ACCESS(&buffers[i], VkFlags, all->source, all->destination, command->transfers_copy);
    for (uint32_t i = 0; i < all->image_count; i++)
        TRANSLATE_ACCESS(&images[i], VkFlags, all->source, all->destination, false);
    all->source = (VkFlags)translate_stages(all->source, command->transfers_copy);
    all->destination = (VkFlags)translate_stages(all->destination, command->transfers_copy);
    all->memory = memory;
    all->buffers = buffers;
    all->images = images;
    return true;
}

static bool translate_dependency(Command *command, VkDependencyInfo *info)
{
    VkMemoryBarrier2 *memory = ARENA_COPY(&command->arena, info->pMemoryBarriers, info->memoryBarrierCount);
    VkBufferMemoryBarrier2 *buffers =
        ARENA_COPY(&command->arena, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
    VkImageMemoryBarrier2 *images =
        ARENA_COPY(&command->arena, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
    if (command->arena.failed)
        return false;
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        TRANSLATE_MASKS(&memory[i], VkFlags64, command->transfers_copy);
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++)
        TRANSLATE_MASKS(&buffers[i], VkFlags64, command->transfers_copy);
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
        TRANSLATE_MASKS(&images[i], VkFlags64, command->transfers_copy);
    info->pMemoryBarriers = memory;
    info->pBufferMemoryBarriers = buffers;
    info->pImageMemoryBarriers = images;
    return true;
}

static void pipeline_barrier(VkCommandBuffer handle, VkPipelineStageFlags source,
                             VkPipelineStageFlags destination, VkDependencyFlags flags, uint32_t memory_count,
                             const VkMemoryBarrier *memory, uint32_t buffer_count,
                             const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                             const VkImageMemoryBarrier *images)
{
    Command command;
    command_begin(&command, handle);
    Barriers all = {source, destination, memory_count, buffer_count, image_count, memory, buffers, images};
    if (translate_barriers(&command, &all))
        command.next->CmdPipelineBarrier(handle, all.source, all.destination, flags, memory_count, all.memory,
                                         buffer_count, all.buffers, image_count, all.images);
    command_buffer_end_arena(handle, &command.arena);
}

static void wait_events(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                        VkPipelineStageFlags source, VkPipelineStageFlags destination, uint32_t memory_count,
                        const VkMemoryBarrier *memory, uint32_t buffer_count,
                        const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                        const VkImageMemoryBarrier *images)
{
    Command command;
    command_begin(&command, handle);
    Barriers all = {source, destination, memory_count, buffer_count, image_count, memory, buffers, images};
    if (translate_barriers(&command, &all))
        command.next->CmdWaitEvents(handle, count, events, all.source, all.destination, memory_count,
                                    all.memory, buffer_count, all.buffers, image_count, all.images);
    command_buffer_end_arena(handle, &command.arena);
}

static void pipeline_barrier2(VkCommandBuffer handle, const VkDependencyInfo *asked)
{
    Command command;
    command_begin(&command, handle);
    VkDependencyInfo info = *asked;
    if (translate_dependency(&command, &info))
        command.next->CmdPipelineBarrier2(handle, &info);
    command_buffer_end_arena(handle, &command.arena);
}

static void set_event2(VkCommandBuffer handle, VkEvent event, const VkDependencyInfo *asked)
{
    Command command;
    command_begin(&command, handle);
    VkDependencyInfo info = *asked;
    if (translate_dependency(&command, &info))
        command.next->CmdSetEvent2(handle, event, &info);
    command_buffer_end_arena(handle, &command.arena);
}

static void wait_events2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                         const VkDependencyInfo *asked)
{
    Command command;
    command_begin(&command, handle);
    VkDependencyInfo *infos = ARENA_COPY(&command.arena, asked, count);
    for (uint32_t i = 0; infos && i < count; i++)
        translate_dependency(&command, &infos[i]);
    if (!command.arena.failed)
        command.next->CmdWaitEvents2(handle, count, events, infos);
    command_buffer_end_arena(handle, &command.arena);
}

static void set_event(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    const Device *device = device_of(handle);
    device->next.CmdSetEvent(handle, event,
                             (VkFlags)translate_stages(stages, transfers_copy(device, handle)));
}

static void reset_event(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    const Device *device = device_of(handle);
    device->next.CmdResetEvent(handle, event,
                               (VkFlags)translate_stages(stages, transfers_copy(device, handle)));
}

static void reset_event2(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags2 stages)
{
    const Device *device = device_of(handle);
    device->next.CmdResetEvent2(handle, event, translate_stages(stages, transfers_copy(device, handle)));
}

static VkPipelineStageFlags2 one_stage(const Device *device, VkPipelineStageFlags2 stage)
{
    return translate_stages_anywhere(stage, device->enabled.maintenance1);
}

static void write_timestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkQueryPool pool,
                            uint32_t query)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteTimestamp(handle, (VkPipelineStageFlagBits)one_stage(device, stage), pool, query);
}

static void write_timestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage, VkQueryPool pool,
                             uint32_t query)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteTimestamp2(handle, one_stage(device, stage), pool, query);
}

static void write_marker(VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkBuffer buffer,
                         VkDeviceSize offset, uint32_t marker)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteBufferMarker(handle, (VkPipelineStageFlagBits)one_stage(device, stage), buffer,
                                      offset, marker);
}

static void write_marker2(VkCommandBuffer handle, VkPipelineStageFlags2 stage, VkBuffer buffer,
                          VkDeviceSize offset, uint32_t marker)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteBufferMarker2(handle, one_stage(device, stage), buffer, offset, marker);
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
    HOOK(vkCmdWriteTimestamp, write_timestamp),
    HOOK(vkCmdWriteTimestamp2, write_timestamp2),
    HOOK(vkCmdWriteBufferMarkerAMD, write_marker),
    HOOK(vkCmdWriteBufferMarker2AMD, write_marker2),
    {0},
};
