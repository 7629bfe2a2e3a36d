/* Tracks conditional rendering, which the library's dispatches must not obey, and suspends it around
 * secondary command buffers that hold them. */
#include "layer/commands/conditional_rendering.h"

#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/device/buffer_usage.h"

void conditional_rendering_resume(const CommandBuffer *cmd)
{
    if (cmd->bound.condition.buffer)
        cmd->device->next.CmdBeginConditionalRendering(cmd->handle, &cmd->bound.condition);
    else
        cmd->device->next.CmdBeginConditionalRendering2(cmd->handle, &cmd->bound.condition_at_address);
}

static VKAPI_ATTR void VKAPI_CALL begin_conditional_rendering(VkCommandBuffer handle,
                                                              const VkConditionalRenderingBeginInfoEXT *info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    cmd->bound.conditional_rendering = true;
    cmd->bound.condition = *info;
    cmd->bound.condition.pNext = NULL;
    cmd->device->next.CmdBeginConditionalRendering(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL
begin_conditional_rendering2(VkCommandBuffer handle, const VkConditionalRenderingBeginInfo2EXT *app_info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkConditionalRenderingBeginInfo2EXT info = *app_info;
    info.addressFlags = translate_address_flags(info.addressFlags);
    cmd->bound.conditional_rendering = true;
    cmd->bound.condition.buffer = VK_NULL_HANDLE;
    cmd->bound.condition_at_address = info;
    cmd->bound.condition_at_address.pNext = NULL;
    cmd->device->next.CmdBeginConditionalRendering2(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL end_conditional_rendering(VkCommandBuffer handle)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    cmd->bound.conditional_rendering = false;
    cmd->device->next.CmdEndConditionalRendering(handle);
}

/* The one command that obeys a condition with no shader bound. */
static VKAPI_ATTR void VKAPI_CALL clear_attachments(VkCommandBuffer handle, uint32_t count,
                                                    const VkClearAttachment *attachments, uint32_t rect_count,
                                                    const VkClearRect *rects)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    cmd->bound.may_draw_or_dispatch = true;
    cmd->device->next.CmdClearAttachments(handle, count, attachments, rect_count, rects);
}

/* A secondary command buffer cannot suspend a condition that it inherits, so we do it from outside. That is
 * right only if nothing else in it obeys the condition. */
static void execute_secondary(CommandBuffer *cmd, VkCommandBuffer handle)
{
    Device *device = cmd->device;
    const BoundState *secondary = &command_buffer_of(handle)->bound;
    const bool affected = cmd->bound.conditional_rendering && secondary->has_library_dispatches;
    const bool suspended = affected && !secondary->may_draw_or_dispatch;
    if (affected && !suspended &&
        !atomic_exchange(&device->command_buffers->warned_of_inherited_condition, true))
        instance_log(
            device->instance, COPPICE_LOG_WARNING,
            "traces and commands on acceleration structures obey the inherited conditional rendering of a "
            "secondary command buffer that also binds shaders: give them one of their own");
    if (suspended)
        device->next.CmdEndConditionalRendering(cmd->handle);
    device->next.CmdExecuteCommands(cmd->handle, 1, &handle);
    if (suspended)
        conditional_rendering_resume(cmd);
    cmd->bound.has_library_dispatches |= secondary->has_library_dispatches;
    cmd->bound.may_draw_or_dispatch |= secondary->may_draw_or_dispatch;
}

static VKAPI_ATTR void VKAPI_CALL execute_commands(VkCommandBuffer handle, uint32_t count,
                                                   const VkCommandBuffer *secondaries)
{
    const Device *device = device_of(handle);
    if (!device->enabled.inherited_conditional_rendering) {
        device->next.CmdExecuteCommands(handle, count, secondaries);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        execute_secondary(command_buffer_of(handle), secondaries[i]);
}

const Hook conditional_rendering_hooks[] = {
    HOOK(vkCmdBeginConditionalRenderingEXT, begin_conditional_rendering),
    HOOK(vkCmdBeginConditionalRendering2EXT, begin_conditional_rendering2),
    HOOK(vkCmdEndConditionalRenderingEXT, end_conditional_rendering),
    HOOK(vkCmdClearAttachments, clear_attachments),
    HOOK(vkCmdExecuteCommands, execute_commands),
    {0},
};
