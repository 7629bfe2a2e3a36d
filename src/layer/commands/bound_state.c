#include "layer/commands/bound_state.h"

#include "layer/commands/conditional_rendering.h"
#include "layer/commands/heap_state.h"
#include "layer/core/hook.h"
#include "layer/core/push_constant_bank.h"
#include "layer/core/shader_stages.h"
#include "layer/objects/ray_pipeline.h"

CoppiceRecorder *library_work_begin(CommandBuffer *cmd)
{
    if (cmd->failure == VK_SUCCESS && !cmd->recorder)
        cmd->failure = /* the library logs it */
            coppice_recorder_create(cmd->device->library, cmd->handle, &cmd->recorder);
    if (cmd->failure != VK_SUCCESS)
        return NULL;
    cmd->recorder_in_use = cmd->bound.has_library_dispatches = cmd->bound.heaps_are_lost = true;
    if (cmd->bound.conditional_rendering)
        cmd->device->next.CmdEndConditionalRendering(cmd->handle);
    return cmd->recorder;
}

static void push_again(VkCommandBuffer handle, const PushConstantUpdate *update, const void *values)
{
    const DeviceDispatch *next = &device_of(handle)->next;
    const VkPushConstantBankInfoNV bank = {VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV, NULL, update->bank};
    const VkPushConstantsInfoKHR info = {VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO_KHR,
                                         &bank,
                                         update->layout,
                                         update->driver_stages,
                                         update->range.offset,
                                         update->range.size,
                                         values};
    if (update->bank)
        next->CmdPushConstants2(handle, &info);
    else
        next->CmdPushConstants(handle, info.layout, info.stageFlags, info.offset, info.size, values);
}

void library_work_end(CommandBuffer *cmd, VkResult result)
{
    const DeviceDispatch *next = &cmd->device->next;
    const BoundState *bound = &cmd->bound;
    cmd->failure = result; /* the library has logged it */
    if (bound->conditional_rendering)
        conditional_rendering_resume(cmd);
    if (bound->compute_pipeline)
        next->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, bound->compute_pipeline);
    if (bound->compute_shader)
        next->CmdBindShaders(cmd->handle, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                             &bound->compute_shader);
    push_constant_log_replay(&cmd->push_constants, push_again, cmd->handle);
    heap_state_restore_heaps(cmd);
    heap_state_restore_push_data(cmd);
}

static SLOW_PATH void bind_ray_pipeline(CommandBuffer *cmd, VkPipeline handle)
{
    const RayPipeline *pipeline = ray_pipeline_of(cmd->device, handle);
    if (!pipeline || pipeline->is_library) {
        command_buffer_fail(cmd, VK_ERROR_UNKNOWN,
                            "vkCmdBindPipeline: the pipeline is a library, or not for ray tracing");
        return;
    }
    cmd->bound.ray_pipeline = handle;
    cmd->bound.ray_layout = pipeline->layout ? pipeline->layout->handle : VK_NULL_HANDLE;
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipeline pipeline)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) {
        bind_ray_pipeline(cmd, pipeline);
        return;
    }
    cmd->bound.may_draw_or_dispatch = true;
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        cmd->bound.compute_pipeline = pipeline;
        cmd->bound.compute_shader = VK_NULL_HANDLE;
    }
    cmd->device->next.CmdBindPipeline(handle, point, pipeline);
}

static VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer handle, uint32_t count,
                                               const VkShaderStageFlagBits *stages,
                                               const VkShaderEXT *shaders)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    cmd->bound.may_draw_or_dispatch = true;
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
            cmd->bound.compute_shader = shaders ? shaders[i] : VK_NULL_HANDLE;
            cmd->bound.compute_pipeline = VK_NULL_HANDLE;
        }
    }
    cmd->device->next.CmdBindShaders(handle, count, stages, shaders);
}

/* Returns the stages that the driver gets, if any. */
static VkShaderStageFlags log_push_constants(CommandBuffer *cmd, VkPipelineLayout layout,
                                             VkPushConstantRange range, uint32_t bank, const void *values)
{
    heap_state_invalidate(cmd);
    const PushConstantUpdate update = {
        layout, range,
        cmd->device->enabled.ray_pipelines ? without_ray_stages(range.stageFlags) : range.stageFlags, bank};
    if (!push_constant_log_add(&cmd->push_constants, &cmd->pool->allocator, &update, values))
        command_buffer_fail(cmd, VK_ERROR_OUT_OF_HOST_MEMORY, "out of host memory for push constants");
    return update.driver_stages;
}

static SLOW_PATH void VKAPI_CALL push_new_range(VkCommandBuffer handle, VkPipelineLayout layout,
                                                VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                                const void *values)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    stages = log_push_constants(cmd, layout, (VkPushConstantRange){stages, offset, size}, 0, values);
    if (stages)
        cmd->device->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

static VKAPI_ATTR void VKAPI_CALL push_constants(VkCommandBuffer handle, VkPipelineLayout layout,
                                                 VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                                 const void *values)
{
    if (record_cache_has(handle)) {
        CommandBuffer *cmd = record_cache_get(handle);
        const PushConstantUpdate *latest = cmd->push_constants.latest;
        if (push_constant_log_overwrite(&cmd->push_constants, layout,
                                        (VkPushConstantRange){stages, offset, size}, values)) {
            cmd->device->next.CmdPushConstants(handle, layout, latest->driver_stages, offset, size, values);
            return;
        }
    }
    push_new_range(handle, layout, stages, offset, size, values);
}

static VKAPI_ATTR void VKAPI_CALL push_constants2(VkCommandBuffer handle,
                                                  const VkPushConstantsInfoKHR *app_info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkPushConstantsInfoKHR info = *app_info;
    if (!command_buffer_resolve_layout(handle, &info.pNext, &info.layout))
        return;
    const uint32_t bank = push_constant_bank_of(info.pNext);
    const VkPushConstantRange range = {info.stageFlags, info.offset, info.size};
    info.stageFlags =
        !bank && push_constant_log_overwrite(&cmd->push_constants, info.layout, range, info.pValues)
            ? cmd->push_constants.latest->driver_stages
            : log_push_constants(cmd, info.layout, range, bank, info.pValues);
    if (info.stageFlags)
        cmd->device->next.CmdPushConstants2(handle, &info);
}

const Hook bound_state_hooks[] = {
    HOOK(vkCmdBindPipeline, bind_pipeline),
    HOOK(vkCmdBindShadersEXT, bind_shaders),
    HOOK(vkCmdPushConstants, push_constants),
    HOOK(vkCmdPushConstants2KHR, push_constants2),
    {0},
};
