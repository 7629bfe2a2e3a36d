/* Turns the interpreter's steps into Vulkan commands. */
#include "accel/runtime.h"

#include <stdio.h>

/* One accel_run. The application may bind between two of them, so each starts knowing nothing. */
typedef struct Recording {
    CoppiceRecorder *recorder;
    VkResult result;
    const GrlKernel *bound;
} Recording;

static VkResult bind_kernel(Recording *recording, const GrlDispatch *dispatch)
{
    CoppiceDevice *device = recording->recorder->device;
    VkCommandBuffer command_buffer = recording->recorder->command_buffer;
    if (recording->bound != dispatch->kernel) {
        VkPipeline pipeline;
        VkResult result = accel_get_pipeline(device, dispatch->kernel, &pipeline);
        if (result != VK_SUCCESS)
            return result;
        device->vk.CmdBindPipeline(command_buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        recording->bound = dispatch->kernel;
    }
    if (dispatch->kernel->push_size)
        device->vk.CmdPushConstants(command_buffer, device->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                    dispatch->kernel->push_size, dispatch->push);
    return VK_SUCCESS;
}

/* A dispatch of no workgroups takes the compilation upon itself, and keeps it out of the step's time. */
static VkResult time_late_compilation(CoppiceRecorder *recorder)
{
    const CoppiceDevice *device = recorder->device;
    if (!(device->info.flags & COPPICE_DEVICE_PROFILE) ||
        !(device->properties.quirks & ACCEL_QUIRK_COMPILES_AT_DISPATCH))
        return VK_SUCCESS;
    const VkResult result = accel_begin_timing(recorder, NULL);
    if (result == VK_SUCCESS) {
        device->vk.CmdDispatch(recorder->command_buffer, 0, 0, 0);
        accel_end_timing(recorder);
    }
    return result;
}

static bool record_dispatch(void *user, const GrlDispatch *dispatch)
{
    Recording *recording = user;
    CoppiceRecorder *recorder = recording->recorder;
    const AccelFunctions *vk = &recorder->device->vk;
    recording->result = bind_kernel(recording, dispatch);
    if (recording->result == VK_SUCCESS)
        recording->result = time_late_compilation(recorder);
    if (recording->result == VK_SUCCESS)
        recording->result = accel_begin_timing(recorder, dispatch->name);
    if (recording->result != VK_SUCCESS)
        return false;

    if (vk->CmdBeginDebugUtilsLabelEXT) {
        VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                      .pLabelName = dispatch->name};
        vk->CmdBeginDebugUtilsLabelEXT(recorder->command_buffer, &label);
    }
    if (dispatch->slot) {
        VkDeviceSize offset;
        VkBuffer buffer = accel_find_upload(recorder, dispatch->slot, &offset);
        vk->CmdDispatchIndirect(recorder->command_buffer, buffer, offset);
    } else {
        vk->CmdDispatch(recorder->command_buffer, dispatch->groups[0], dispatch->groups[1],
                        dispatch->groups[2]);
    }
    if (vk->CmdEndDebugUtilsLabelEXT)
        vk->CmdEndDebugUtilsLabelEXT(recorder->command_buffer);
    accel_end_timing(recorder);
    return true;
}

static void record_barrier(void *user, bool for_indirect)
{
    const CoppiceRecorder *recorder = ((Recording *)user)->recorder;
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
    };
    if (for_indirect) {
        stages |= VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
        barrier.dstAccessMask |= VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
    }
    recorder->device->vk.CmdPipelineBarrier(recorder->command_buffer, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                            stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static bool observe_dispatch(void *user, const GrlDispatch *dispatch)
{
    const CoppiceRecorder *recorder = ((Recording *)user)->recorder;
    recorder->observer(recorder->observer_user, dispatch);
    return true;
}

static void observe_barrier(void *user, bool for_indirect)
{
    (void)for_indirect;
    observe_dispatch(user, NULL);
}

static bool take_space(void *user, size_t size, void **host, uint64_t *address)
{
    Recording *recording = user;
    recording->result = accel_upload(recording->recorder, size, host, address);
    return recording->result == VK_SUCCESS;
}

VkResult accel_run(CoppiceRecorder *recorder, uint32_t count, const AccelCall *calls)
{
    const GrlProgram *program;
    Recording recording = {.recorder = recorder, .result = accel_get_program(recorder->device, &program)};
    if (recording.result != VK_SUCCESS)
        return recording.result;
    const GrlRecorder vulkan = {record_dispatch, record_barrier, take_space, &recording};
    const GrlRecorder dry = {observe_dispatch, observe_barrier, take_space, &recording};

    GrlContext context = accel_context(recorder->device);
    GrlCall *converted = grl_allocate(&context, count * sizeof *converted);
    if (converted) {
        for (uint32_t i = 0; i < count; i++)
            converted[i] = (GrlCall){calls[i].metakernel, calls[i].argument_count, calls[i].arguments};
        grl_run(&context, program, recorder->observer ? &dry : &vulkan, count, converted);
    }
    grl_release(&context);
    accel_flush_timing(recorder);
    return recording.result != VK_SUCCESS ? recording.result
                                          : accel_context_result(recorder->device, &context);
}

CoppiceDevice *accel_recorder_device(CoppiceRecorder *recorder)
{
    return recorder->device;
}

VkResult coppice_recorder_create(CoppiceDevice *device, VkCommandBuffer command_buffer,
                                 CoppiceRecorder **recorder)
{
    *recorder = accel_allocate(device, sizeof **recorder);
    if (!*recorder)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    **recorder = (CoppiceRecorder){.device = device, .command_buffer = command_buffer};
    return VK_SUCCESS;
}

static void log_to_stderr(void *user, CoppiceLogLevel level, const char *line)
{
    (void)user;
    if (level != COPPICE_LOG_INFO)
        fprintf(stderr, "coppice: %s\n", line);
}

VkResult accel_dry_recorder_create(VkPhysicalDeviceType type, AccelObserver *observer, void *user,
                                   CoppiceRecorder **recorder)
{
    CoppiceDevice *device;
    CoppiceDeviceInfo info = {.size = sizeof info, .log = log_to_stderr};
    VkResult result = accel_device_allocate(&info, &device);
    if (result == VK_SUCCESS)
        result = coppice_recorder_create(device, VK_NULL_HANDLE, recorder);
    if (result != VK_SUCCESS) {
        coppice_device_destroy(device);
        return result;
    }
    device->properties.core.deviceType = type;
    (*recorder)->observer = observer;
    (*recorder)->observer_user = user;
    return VK_SUCCESS;
}

void coppice_recorder_reset(CoppiceRecorder *recorder)
{
    accel_collect_timing(recorder);
    accel_return_blocks(recorder);
}

void coppice_recorder_destroy(CoppiceRecorder *recorder)
{
    if (!recorder)
        return;
    CoppiceDevice *device = recorder->device;
    bool owns_device = recorder->observer != NULL;
    coppice_recorder_reset(recorder);
    accel_free(device, recorder);
    if (owns_device)
        coppice_device_destroy(device);
}
