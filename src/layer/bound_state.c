/* A build neither disturbs nor obeys the state of a command buffer, but the library's dispatches do both.
 * So we follow that state, and put it back after them. */
#include "layer/command_buffer.h"

CoppiceRecorder *library_work_begin(CommandBuffer *commands)
{
    if (commands->failure == VK_SUCCESS && !commands->recorder)
        commands->failure = /* the library logs it */
            coppice_recorder_create(commands->device->library, commands->handle, &commands->recorder);
    if (commands->failure != VK_SUCCESS)
        return NULL;
    commands->has_library_work = commands->bound.library_dispatches = true;
    if (commands->bound.conditional)
        commands->device->next.CmdEndConditionalRendering(commands->handle);
    return commands->recorder;
}

void library_work_end(CommandBuffer *commands, VkResult result)
{
    const DeviceDispatch *next = &commands->device->next;
    const BoundState *bound = &commands->bound;
    commands->failure = result; /* the library has logged it */
    if (bound->conditional)
        next->CmdBeginConditionalRendering(commands->handle, &bound->condition);
    if (bound->compute_pipeline)
        next->CmdBindPipeline(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, bound->compute_pipeline);
    if (bound->compute_shader)
        next->CmdBindShaders(commands->handle, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                             &bound->compute_shader);
    push_log_replay(&commands->pushes, next->CmdPushConstants, commands->handle);
}

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    CommandBuffer *commands = command_buffer_of(handle);
    commands->bound.own_work = true;
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        commands->bound.compute_pipeline = pipeline;
        commands->bound.compute_shader = VK_NULL_HANDLE;
    }
    commands->device->next.CmdBindPipeline(handle, point, pipeline);
}

static void bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                         const VkShaderEXT *shaders)
{
    CommandBuffer *commands = command_buffer_of(handle);
    commands->bound.own_work = true;
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
            commands->bound.compute_shader = shaders ? shaders[i] : VK_NULL_HANDLE;
            commands->bound.compute_pipeline = VK_NULL_HANDLE;
        }
    }
    commands->device->next.CmdBindShaders(handle, count, stages, shaders);
}

static void note_push(CommandBuffer *commands, Push push, const void *values)
{
    if (!push_log_add(&commands->pushes, &commands->pool->allocator, push, values))
        command_buffer_fail(commands, VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory for push constants");
}

static void push_constants(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
                           uint32_t offset, uint32_t size, const void *values)
{
    CommandBuffer *commands = command_buffer_of(handle);
    note_push(commands, (Push){layout, {stages, offset, size}}, values);
    commands->device->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

static void push_constants2(VkCommandBuffer handle, const VkPushConstantsInfoKHR *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    note_push(commands, (Push){info->layout, {info->stageFlags, info->offset, info->size}}, info->pValues);
    commands->device->next.CmdPushConstants2(handle, info);
}

static void begin_condition(VkCommandBuffer handle, const VkConditionalRenderingBeginInfoEXT *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    commands->bound.conditional = true;
    commands->bound.condition = *info;
    commands->bound.condition.pNext = NULL;
    commands->device->next.CmdBeginConditionalRendering(handle, info);
}

static void end_condition(VkCommandBuffer handle)
{
    CommandBuffer *commands = command_buffer_of(handle);
    commands->bound.conditional = false;
    commands->device->next.CmdEndConditionalRendering(handle);
}

/* The one command that obeys a condition with no shader bound. */
static void clear_attachments(VkCommandBuffer handle, uint32_t count, const VkClearAttachment *attachments,
                              uint32_t rect_count, const VkClearRect *rects)
{
    CommandBuffer *commands = command_buffer_of(handle);
    commands->bound.own_work = true;
    commands->device->next.CmdClearAttachments(handle, count, attachments, rect_count, rects);
}

/* A secondary command buffer cannot suspend a condition that it inherits, so we do it from outside. That is
 * right only if nothing else in it obeys the condition. */
static void execute_secondary(CommandBuffer *commands, VkCommandBuffer handle)
{
    Device *device = commands->device;
    const BoundState *inner = &command_buffer_of(handle)->bound;
    const bool obeys = commands->bound.conditional && inner->library_dispatches;
    const bool suspended = obeys && !inner->own_work;
    if (obeys && !suspended && !atomic_exchange(&device->told_of_inherited_condition, true))
        instance_log(device->instance, COPPICE_LOG_WARNING,
                     "commands on acceleration structures obey the inherited conditional rendering of a "
                     "secondary command buffer that also binds shaders: give them one of their own");
    if (suspended)
        device->next.CmdEndConditionalRendering(commands->handle);
    device->next.CmdExecuteCommands(commands->handle, 1, &handle);
    if (suspended)
        device->next.CmdBeginConditionalRendering(commands->handle, &commands->bound.condition);
    commands->bound.library_dispatches |= inner->library_dispatches;
    commands->bound.own_work |= inner->own_work;
}

static void execute_commands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    const Device *device = device_of(handle);
    if (!device->enabled.inherited_conditions) {
        device->next.CmdExecuteCommands(handle, count, secondaries);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        execute_secondary(command_buffer_of(handle), secondaries[i]);
}

const Hook bound_state_hooks[] = {
    HOOK(vkCmdExecuteCommands, execute_commands),
    HOOK(vkCmdBindPipeline, bind_pipeline),
    HOOK(vkCmdClearAttachments, clear_attachments),
    HOOK(vkCmdPushConstants, push_constants),
    HOOK(vkCmdBeginConditionalRenderingEXT, begin_condition),
    HOOK(vkCmdEndConditionalRenderingEXT, end_condition),
    HOOK(vkCmdBindShadersEXT, bind_shaders),
    HOOK(vkCmdPushConstants2KHR, push_constants2),
    {0},
};
