#include "accel/launch.h"

#include "accel/runtime.h"
#include "shared/launch_groups.h"

static Sbt make_sbt(VkDeviceAddress address, VkDeviceSize size, VkDeviceSize given_stride)
{
    const uint32_t stride = (uint32_t)given_stride;
    if (!address || size < sizeof(GroupHandle))
        return (Sbt){0};
    const uint64_t count = stride ? (size - sizeof(GroupHandle)) / stride + 1 : UINT32_MAX;
    return (Sbt){address, stride, count < UINT32_MAX ? (uint32_t)count : UINT32_MAX};
}

static Launch launch_of(const VkTraceRaysIndirectCommand2KHR *command)
{
    return with_groups((Launch){
        .tables = {make_sbt(command->raygenShaderRecordAddress, command->raygenShaderRecordSize, 0),
                   make_sbt(command->missShaderBindingTableAddress, command->missShaderBindingTableSize,
                            command->missShaderBindingTableStride),
                   make_sbt(command->hitShaderBindingTableAddress, command->hitShaderBindingTableSize,
                            command->hitShaderBindingTableStride),
                   make_sbt(command->callableShaderBindingTableAddress,
                            command->callableShaderBindingTableSize,
                            command->callableShaderBindingTableStride)},
        .size = {command->width, command->height, command->depth},
    });
}

/* The caller's barriers end or begin at the indirect stage, and the two here chain the kernel to it. The
 * trace reads only the kernel's copy, so no barrier need follow it. The first barrier also keeps the kernel
 * from overwriting that copy while an earlier run of the same commands reads it. */
static VkResult read_command(CoppiceRecorder *recorder, const AccelLaunchInfo *info, VkDeviceAddress upload)
{
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_SHADER_READ_BIT};
    recorder->device->vk.CmdPipelineBarrier(
        recorder->command_buffer, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);

    const size_t table_size =
        info->kind == ACCEL_LAUNCH_INDIRECT_COMMAND ? offsetof(VkTraceRaysIndirectCommand2KHR, width) : 0;
    const AccelCall call = {"launch.indirect", 3, {info->indirect, upload, table_size / sizeof(uint32_t)}};
    const VkResult result = accel_run(recorder, 1, &call);
    recorder->backend->barrier(recorder, true);
    return result;
}

VkResult accel_prepare_launch(CoppiceRecorder *recorder, const AccelLaunchInfo *info, AccelLaunch *launch)
{
    *launch = (AccelLaunch){0};
    if (info->kind != ACCEL_LAUNCH_DIRECT && !info->indirect) {
        accel_log(recorder->device, COPPICE_LOG_ERROR, "cannot trace: the indirect address is null");
        return VK_ERROR_UNKNOWN;
    }
    const Launch known = launch_of(&info->command);
    if (is_too_large(known.size[0], known.size[1], known.size[2])) {
        accel_log(recorder->device, COPPICE_LOG_ERROR,
                  "cannot trace %u x %u x %u rays: maxRayDispatchInvocationCount is %u", known.size[0],
                  known.size[1], known.size[2], MAX_LAUNCH_SIZE);
        return VK_ERROR_UNKNOWN;
    }
    void *upload;
    const VkResult result = accel_upload(recorder, sizeof known, &upload, &launch->address);
    if (result != VK_SUCCESS)
        return result;
    *(Launch *)upload = known;
    launch->groups = (VkDispatchIndirectCommand){known.groups[0], known.groups[1], known.groups[2]};
    if (info->kind == ACCEL_LAUNCH_DIRECT)
        return VK_SUCCESS;
    launch->indirect_buffer =
        accel_find_upload(recorder, launch->address + offsetof(Launch, groups), &launch->indirect_offset);
    return read_command(recorder, info, launch->address);
}
