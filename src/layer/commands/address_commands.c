/* The commands of VK_KHR_device_address_commands in which only the flags of the address ranges change. */
#include "layer/commands/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/device/buffer_usage.h"

static VKAPI_ATTR void VKAPI_CALL bind_index_buffer(VkCommandBuffer handle,
                                                    const VkBindIndexBuffer3InfoKHR *app_info)
{
    VkBindIndexBuffer3InfoKHR info = *app_info;
    info.addressFlags = translate_address_flags(info.addressFlags);
    device_of(handle)->next.CmdBindIndexBuffer3(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL dispatch(VkCommandBuffer handle, const VkDispatchIndirect2InfoKHR *app_info)
{
    VkDispatchIndirect2InfoKHR info = *app_info;
    info.addressFlags = translate_address_flags(info.addressFlags);
    device_of(handle)->next.CmdDispatchIndirect2(handle, &info);
}

static void forward_draw(VkCommandBuffer handle, VkDrawIndirect2InfoKHR info, PFN_vkCmdDrawIndirect2KHR next)
{
    info.addressFlags = translate_address_flags(info.addressFlags);
    next(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL draw(VkCommandBuffer handle, const VkDrawIndirect2InfoKHR *info)
{
    forward_draw(handle, *info, device_of(handle)->next.CmdDrawIndirect2);
}

static VKAPI_ATTR void VKAPI_CALL draw_indexed(VkCommandBuffer handle, const VkDrawIndirect2InfoKHR *info)
{
    forward_draw(handle, *info, device_of(handle)->next.CmdDrawIndexedIndirect2);
}

static VKAPI_ATTR void VKAPI_CALL draw_meshes(VkCommandBuffer handle, const VkDrawIndirect2InfoKHR *info)
{
    forward_draw(handle, *info, device_of(handle)->next.CmdDrawMeshTasksIndirect2);
}

static void forward_counted_draw(VkCommandBuffer handle, VkDrawIndirectCount2InfoKHR info,
                                 PFN_vkCmdDrawIndirectCount2KHR next)
{
    info.addressFlags = translate_address_flags(info.addressFlags);
    info.countAddressFlags = translate_address_flags(info.countAddressFlags);
    next(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL draw_counted(VkCommandBuffer handle,
                                               const VkDrawIndirectCount2InfoKHR *info)
{
    forward_counted_draw(handle, *info, device_of(handle)->next.CmdDrawIndirectCount2);
}

static VKAPI_ATTR void VKAPI_CALL draw_indexed_counted(VkCommandBuffer handle,
                                                       const VkDrawIndirectCount2InfoKHR *info)
{
    forward_counted_draw(handle, *info, device_of(handle)->next.CmdDrawIndexedIndirectCount2);
}

static VKAPI_ATTR void VKAPI_CALL draw_meshes_counted(VkCommandBuffer handle,
                                                      const VkDrawIndirectCount2InfoKHR *info)
{
    forward_counted_draw(handle, *info, device_of(handle)->next.CmdDrawMeshTasksIndirectCount2);
}

static VKAPI_ATTR void VKAPI_CALL bind_vertex_buffers(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                      const VkBindVertexBuffer3InfoKHR *app_infos)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkBindVertexBuffer3InfoKHR *infos = ARENA_COPY(&arena, app_infos, count);
    for (uint32_t i = 0; infos && i < count; i++)
        infos[i].addressFlags = translate_address_flags(infos[i].addressFlags);
    if (!arena.failed)
        device->next.CmdBindVertexBuffers3(handle, first, count, infos);
    command_buffer_end_arena(handle, &arena);
}

/* Transform feedback may be begun and ended with a count, but no array. */
static void forward_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count,
                             const VkBindTransformFeedbackBuffer2InfoEXT *app_infos,
                             PFN_vkCmdBeginTransformFeedback2EXT next)
{
    Arena arena;
    arena_begin(&arena, &device_of(handle)->allocator);
    VkBindTransformFeedbackBuffer2InfoEXT *infos = app_infos ? ARENA_COPY(&arena, app_infos, count) : NULL;
    for (uint32_t i = 0; infos && i < count; i++)
        infos[i].addressFlags = translate_address_flags(infos[i].addressFlags);
    if (!arena.failed)
        next(handle, first, count, infos);
    command_buffer_end_arena(handle, &arena);
}

static VKAPI_ATTR void VKAPI_CALL bind_feedback_buffers(VkCommandBuffer handle, uint32_t first,
                                                        uint32_t count,
                                                        const VkBindTransformFeedbackBuffer2InfoEXT *infos)
{
    forward_feedback(handle, first, count, infos, device_of(handle)->next.CmdBindTransformFeedbackBuffers2);
}

static VKAPI_ATTR void VKAPI_CALL begin_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                 const VkBindTransformFeedbackBuffer2InfoEXT *infos)
{
    forward_feedback(handle, first, count, infos, device_of(handle)->next.CmdBeginTransformFeedback2);
}

static VKAPI_ATTR void VKAPI_CALL end_feedback(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                               const VkBindTransformFeedbackBuffer2InfoEXT *infos)
{
    forward_feedback(handle, first, count, infos, device_of(handle)->next.CmdEndTransformFeedback2);
}

static VKAPI_ATTR void VKAPI_CALL draw_byte_count(VkCommandBuffer handle, uint32_t instance_count,
                                                  uint32_t first_instance,
                                                  const VkBindTransformFeedbackBuffer2InfoEXT *app_counter,
                                                  uint32_t counter_offset, uint32_t stride)
{
    VkBindTransformFeedbackBuffer2InfoEXT counter = *app_counter;
    counter.addressFlags = translate_address_flags(counter.addressFlags);
    device_of(handle)->next.CmdDrawIndirectByteCount2(handle, instance_count, first_instance, &counter,
                                                      counter_offset, stride);
}

static VKAPI_ATTR void VKAPI_CALL copy_memory(VkCommandBuffer handle,
                                              const VkCopyDeviceMemoryInfoKHR *app_info)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkCopyDeviceMemoryInfoKHR info = *app_info;
    VkDeviceMemoryCopyKHR *regions = ARENA_COPY(&arena, info.pRegions, info.regionCount);
    for (uint32_t i = 0; regions && i < info.regionCount; i++) {
        regions[i].srcFlags = translate_address_flags(regions[i].srcFlags);
        regions[i].dstFlags = translate_address_flags(regions[i].dstFlags);
    }
    info.pRegions = regions;
    if (!arena.failed)
        device->next.CmdCopyMemory(handle, &info);
    command_buffer_end_arena(handle, &arena);
}

static void copy_with_image(VkCommandBuffer handle, VkCopyDeviceMemoryImageInfoKHR info,
                            PFN_vkCmdCopyMemoryToImageKHR next)
{
    Arena arena;
    arena_begin(&arena, &device_of(handle)->allocator);
    VkDeviceMemoryImageCopyKHR *regions = ARENA_COPY(&arena, info.pRegions, info.regionCount);
    for (uint32_t i = 0; regions && i < info.regionCount; i++)
        regions[i].addressFlags = translate_address_flags(regions[i].addressFlags);
    info.pRegions = regions;
    if (!arena.failed)
        next(handle, &info);
    command_buffer_end_arena(handle, &arena);
}

static VKAPI_ATTR void VKAPI_CALL copy_to_image(VkCommandBuffer handle,
                                                const VkCopyDeviceMemoryImageInfoKHR *info)
{
    copy_with_image(handle, *info, device_of(handle)->next.CmdCopyMemoryToImage);
}

static VKAPI_ATTR void VKAPI_CALL copy_from_image(VkCommandBuffer handle,
                                                  const VkCopyDeviceMemoryImageInfoKHR *info)
{
    copy_with_image(handle, *info, device_of(handle)->next.CmdCopyImageToMemory);
}

static VKAPI_ATTR void VKAPI_CALL update_memory(VkCommandBuffer handle, const VkDeviceAddressRangeKHR *range,
                                                VkAddressCommandFlagsKHR flags, VkDeviceSize size,
                                                const void *data)
{
    device_of(handle)->next.CmdUpdateMemory(handle, range, translate_address_flags(flags), size, data);
}

static VKAPI_ATTR void VKAPI_CALL fill_memory(VkCommandBuffer handle, const VkDeviceAddressRangeKHR *range,
                                              VkAddressCommandFlagsKHR flags, uint32_t word)
{
    device_of(handle)->next.CmdFillMemory(handle, range, translate_address_flags(flags), word);
}

const Hook address_command_hooks[] = {
    HOOK(vkCmdBindIndexBuffer3KHR, bind_index_buffer),
    HOOK(vkCmdDispatchIndirect2KHR, dispatch),
    HOOK(vkCmdDrawIndirect2KHR, draw),
    HOOK(vkCmdDrawIndexedIndirect2KHR, draw_indexed),
    HOOK(vkCmdDrawMeshTasksIndirect2EXT, draw_meshes),
    HOOK(vkCmdDrawIndirectCount2KHR, draw_counted),
    HOOK(vkCmdDrawIndexedIndirectCount2KHR, draw_indexed_counted),
    HOOK(vkCmdDrawMeshTasksIndirectCount2EXT, draw_meshes_counted),
    HOOK(vkCmdBindVertexBuffers3KHR, bind_vertex_buffers),
    HOOK(vkCmdBindTransformFeedbackBuffers2EXT, bind_feedback_buffers),
    HOOK(vkCmdBeginTransformFeedback2EXT, begin_feedback),
    HOOK(vkCmdEndTransformFeedback2EXT, end_feedback),
    HOOK(vkCmdDrawIndirectByteCount2EXT, draw_byte_count),
    HOOK(vkCmdCopyMemoryKHR, copy_memory),
    HOOK(vkCmdCopyMemoryToImageKHR, copy_to_image),
    HOOK(vkCmdCopyImageToMemoryKHR, copy_from_image),
    HOOK(vkCmdUpdateMemoryKHR, update_memory),
    HOOK(vkCmdFillMemoryKHR, fill_memory),
    {0},
};
