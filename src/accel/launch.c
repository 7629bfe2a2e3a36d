#include "accel/launch.h"

#include "accel/runtime.h"
#include "shared/ray_pipeline.h"

typedef struct LaunchUpload {
    VkTraceRaysIndirectCommand2KHR command;
    VkDispatchIndirectCommand groups;
} LaunchUpload;

static VkResult count_groups(const CoppiceRecorder *recorder, const VkTraceRaysIndirectCommand2KHR *command,
                             VkDispatchIndirectCommand *groups)
{
    const uint32_t width = command->width, height = command->height, depth = command->depth;
    const uint64_t area = (uint64_t)width * height;
    if (depth && area > MAX_LAUNCH_SIZE / depth) {
        accel_log(recorder->device, COPPICE_LOG_ERROR,
                  "cannot trace %u x %u x %u rays: maxRayDispatchInvocationCount is %u", width, height, depth,
                  MAX_LAUNCH_SIZE);
        return VK_ERROR_UNKNOWN;
    }
    const uint32_t tiles = LAUNCH_TILES(width, height, depth);
    *groups = (VkDispatchIndirectCommand){LAUNCH_GROUPS_X(tiles), LAUNCH_GROUPS_Y(tiles), 1};
    return VK_SUCCESS;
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

    const size_t size_offset = offsetof(VkTraceRaysIndirectCommand2KHR, width);
    const size_t first = info->kind == ACCEL_LAUNCH_INDIRECT_SIZE ? size_offset : 0;
    const AccelCall call = {"launch.indirect",
                            4,
                            {info->indirect, upload + first, (size_offset - first) / sizeof(uint32_t),
                             upload + offsetof(LaunchUpload, groups)}};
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
    void *upload;
    const VkResult result = accel_upload(recorder, sizeof(LaunchUpload), &upload, &launch->command);
    if (result != VK_SUCCESS)
        return result;
    *(LaunchUpload *)upload = (LaunchUpload){.command = info->command};
    if (info->kind == ACCEL_LAUNCH_DIRECT)
        return count_groups(recorder, &info->command, &launch->groups);
    launch->indirect_buffer = accel_find_upload(recorder, launch->command + offsetof(LaunchUpload, groups),
                                                &launch->indirect_offset);
    return read_command(recorder, info, launch->command);
}
