/* The commands of VK_KHR_ray_tracing_pipeline. A trace is a dispatch of the pipeline's linked shader. */
#include "layer/commands/trace_commands.h"

#include "accel/launch.h"
#include "accel/recorder.h"
#include "layer/commands/bound_state.h"
#include "layer/commands/heap_state.h"
#include "layer/core/hook.h"
#include "layer/core/shader_stages.h"
#include "shared/ray_pipeline.h"

/* A copy for each trace, as large as any shader can read. */
static VkResult upload_constants(const CommandBuffer *cmd, VkDeviceAddress *address)
{
    const PhysicalDevice *physical = cmd->device->physical;
    const bool uses_heaps = !cmd->bound.ray_layout;
    const uint32_t size = uses_heaps ? (uint32_t)physical->heap_properties.maxPushDataSize
                                     : physical->properties.limits.maxPushConstantsSize;
    void *constants;
    const VkResult result = accel_upload(cmd->recorder, size, &constants, address);
    if (result == VK_SUCCESS)
        push_constant_log_flatten(uses_heaps ? &cmd->push_data : &cmd->push_constants, RAY_STAGES, constants,
                                  size);
    return result;
}

static void bind_with_layout(CommandBuffer *cmd, const TraceArguments *arguments)
{
    const DeviceDispatch *next = &cmd->device->next;
    if (cmd->compute_descriptors.records.size)
        descriptor_log_set_applied(&cmd->ray_descriptors, false);
    descriptor_log_replay(&cmd->ray_descriptors, next, cmd->handle);
    next->CmdPushConstants(cmd->handle, cmd->bound.ray_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                           sizeof *arguments, arguments);
}

static void bind_with_heaps(CommandBuffer *cmd, const TraceArguments *arguments)
{
    heap_state_restore_heaps(cmd);
    push_own_data(cmd, arguments, sizeof *arguments);
}

static void dispatch(CommandBuffer *cmd, const AccelLaunch *launch, VkDeviceAddress constants)
{
    const DeviceDispatch *next = &cmd->device->next;
    const TraceArguments arguments = {
        .launch = launch->address,
        .constants = constants,
        .resource_heap = cmd->bound.heaps.resources.heapRange.address,
    };
    next->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, cmd->bound.ray_pipeline);
    (cmd->bound.ray_layout ? bind_with_layout : bind_with_heaps)(cmd, &arguments);
    if (launch->indirect_buffer)
        next->CmdDispatchIndirect(cmd->handle, launch->indirect_buffer, launch->indirect_offset);
    else
        next->CmdDispatch(cmd->handle, launch->groups.x, launch->groups.y, launch->groups.z);
    descriptor_log_replay(&cmd->compute_descriptors, next, cmd->handle);
}

static void record_trace(VkCommandBuffer handle, const AccelLaunchInfo *info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    if (!cmd->bound.ray_pipeline)
        command_buffer_fail(cmd, VK_ERROR_UNKNOWN, "a trace has no ray tracing pipeline bound");
    CoppiceRecorder *recorder = library_work_begin(cmd);
    if (!recorder)
        return;
    /* Only an indirect trace runs a kernel first. */
    if (!cmd->bound.ray_layout && info->kind == ACCEL_LAUNCH_DIRECT)
        cmd->bound.heaps_are_lost = false;
    AccelLaunch launch;
    VkDeviceAddress constants = 0;
    VkResult result = accel_prepare_launch(recorder, info, &launch);
    if (result == VK_SUCCESS)
        result = upload_constants(cmd, &constants);
    if (result == VK_SUCCESS && (launch.indirect_buffer || launch.groups.x))
        dispatch(cmd, &launch, constants);
    library_work_end(cmd, result);
}

static Region region_or_none(const Region *region)
{
    return region ? *region : (Region){0};
}

static VkTraceRaysIndirectCommand2KHR command_of(const Region *raygen, const Region *miss, const Region *hit,
                                                 const Region *callable)
{
    const Region regions[] = {region_or_none(raygen), region_or_none(miss), region_or_none(hit),
                              region_or_none(callable)};
    return (VkTraceRaysIndirectCommand2KHR){
        .raygenShaderRecordAddress = regions[0].deviceAddress,
        .raygenShaderRecordSize = regions[0].size,
        .missShaderBindingTableAddress = regions[1].deviceAddress,
        .missShaderBindingTableSize = regions[1].size,
        .missShaderBindingTableStride = regions[1].stride,
        .hitShaderBindingTableAddress = regions[2].deviceAddress,
        .hitShaderBindingTableSize = regions[2].size,
        .hitShaderBindingTableStride = regions[2].stride,
        .callableShaderBindingTableAddress = regions[3].deviceAddress,
        .callableShaderBindingTableSize = regions[3].size,
        .callableShaderBindingTableStride = regions[3].stride,
    };
}

VKAPI_ATTR void VKAPI_CALL cmd_trace_rays(VkCommandBuffer handle, const Region *raygen, const Region *miss,
                                          const Region *hit, const Region *callable, uint32_t width,
                                          uint32_t height, uint32_t depth)
{
    AccelLaunchInfo info = {.kind = ACCEL_LAUNCH_DIRECT, .command = command_of(raygen, miss, hit, callable)};
    info.command.width = width;
    info.command.height = height;
    info.command.depth = depth;
    record_trace(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL trace_indirect(VkCommandBuffer handle, const Region *raygen,
                                                 const Region *miss, const Region *hit,
                                                 const Region *callable, VkDeviceAddress size)
{
    record_trace(handle, &(AccelLaunchInfo){.kind = ACCEL_LAUNCH_INDIRECT_SIZE,
                                            .command = command_of(raygen, miss, hit, callable),
                                            .indirect = size});
}

static VKAPI_ATTR void VKAPI_CALL trace_indirect2(VkCommandBuffer handle, VkDeviceAddress command)
{
    record_trace(handle, &(AccelLaunchInfo){.kind = ACCEL_LAUNCH_INDIRECT_COMMAND, .indirect = command});
}

/* The linked shader has its own stack, sized for the pipeline's recursion depth. */
static VKAPI_ATTR void VKAPI_CALL set_stack_size(VkCommandBuffer handle, uint32_t size)
{
    (void)handle, (void)size;
}

const Hook trace_command_hooks[] = {
    HOOK(vkCmdTraceRaysKHR, cmd_trace_rays),
    HOOK(vkCmdTraceRaysIndirectKHR, trace_indirect),
    HOOK(vkCmdTraceRaysIndirect2KHR, trace_indirect2),
    HOOK(vkCmdSetRayTracingPipelineStackSizeKHR, set_stack_size),
    {0},
};
