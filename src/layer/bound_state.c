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
    commands->has_library_work = true;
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
#ifdef VK_EXT_shader_object
    if (bound->compute_shader)
        next->CmdBindShaders(commands->handle, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                             &bound->compute_shader);
#endif
    push_log_replay(&commands->pushes, next->CmdPushConstants, commands->handle);
}

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
    CommandBuffer *commands = command_buffer_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        commands->bound.compute_pipeline = pipeline;
#ifdef VK_EXT_shader_object
        commands->bound.compute_shader = VK_NULL_HANDLE;
#endif
    }
    commands->device->next.CmdBindPipeline(handle, point, pipeline);
}

#ifdef VK_EXT_shader_object
static void bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
                         const VkShaderEXT *shaders)
{
    CommandBuffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
            commands->bound.compute_shader = shaders ? shaders[i] : VK_NULL_HANDLE;
            commands->bound.compute_pipeline = VK_NULL_HANDLE;
        }
    }
    commands->device->next.CmdBindShaders(handle, count, stages, shaders);
}
#endif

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

#ifdef VK_KHR_maintenance6
static void push_constants2(VkCommandBuffer handle, const VkPushConstantsInfoKHR *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    note_push(commands, (Push){info->layout, {info->stageFlags, info->offset, info->size}}, info->pValues);
    commands->device->next.CmdPushConstants2(handle, info);
}
#endif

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

const Hook bound_state_hooks[] = {
    HOOK(vkCmdBindPipeline, bind_pipeline),
    HOOK(vkCmdPushConstants, push_constants),
    HOOK(vkCmdBeginConditionalRenderingEXT, begin_condition),
    HOOK(vkCmdEndConditionalRenderingEXT, end_condition),
#ifdef VK_EXT_shader_object
    HOOK(vkCmdBindShadersEXT, bind_shaders),
#endif
#ifdef VK_KHR_maintenance6
    HOOK(vkCmdPushConstants2KHR, push_constants2),
#endif
    {0},
};
