/* Turns the interpreter's steps into Vulkan commands. */
#include "accel/runtime.h"

static VkResult bind_kernel(CoppiceRecorder *recorder, const GrlDispatch *dispatch)
{
    CoppiceDevice *device = recorder->device;
    VkCommandBuffer command_buffer = recorder->command_buffer;
    if (recorder->bound != dispatch->kernel) {
        VkPipeline pipeline;
        VkResult result = accel_get_pipeline(device, dispatch->kernel, &pipeline);
        if (result != VK_SUCCESS)
            return result;
        device->vk.CmdBindPipeline(command_buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        recorder->bound = dispatch->kernel;
    }
    if (dispatch->kernel->push_size)
        device->vk.CmdPushConstants(command_buffer, device->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                    dispatch->kernel->push_size, dispatch->push);
    return VK_SUCCESS;
}

/* A dispatch of no workgroups triggers the compilation, and so keeps it out of the step's time. */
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

static VkResult record_dispatch(CoppiceRecorder *recorder, const GrlDispatch *dispatch)
{
    const AccelFunctions *vk = &recorder->device->vk;
    VkResult result = bind_kernel(recorder, dispatch);
    if (result == VK_SUCCESS)
        result = time_late_compilation(recorder);
    if (result == VK_SUCCESS)
        result = accel_begin_timing(recorder, dispatch->name);
    if (result != VK_SUCCESS)
        return result;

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
    return VK_SUCCESS;
}

static void record_barrier(CoppiceRecorder *recorder, bool for_indirect)
{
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

static const AccelBackend vulkan_backend = {record_dispatch, record_barrier, accel_create_block};

/* One accel_run, as the interpreter's callbacks see it. */
typedef struct Recording {
    CoppiceRecorder *recorder;
    VkResult result;
} Recording;

static bool on_dispatch(void *user, const GrlDispatch *dispatch)
{
    Recording *recording = user;
    recording->result = recording->recorder->backend->dispatch(recording->recorder, dispatch);
    return recording->result == VK_SUCCESS;
}

static void on_barrier(void *user, bool for_indirect)
{
    const Recording *recording = user;
    recording->recorder->backend->barrier(recording->recorder, for_indirect);
}

static bool on_upload(void *user, size_t size, void **host, uint64_t *address)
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
    const GrlRecorder callbacks = {on_dispatch, on_barrier, on_upload, &recording};
    /* The application may have bound a pipeline of its own since the last run. */
    recorder->bound = NULL;

    GrlContext context = accel_context(recorder->device);
    GrlCall *converted = grl_allocate(&context, count * sizeof *converted);
    if (converted) {
        for (uint32_t i = 0; i < count; i++)
            converted[i] = (GrlCall){calls[i].metakernel, calls[i].argument_count, calls[i].arguments};
        grl_run(&context, program, &callbacks, count, converted);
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
    **recorder =
        (CoppiceRecorder){.device = device, .backend = &vulkan_backend, .command_buffer = command_buffer};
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
    coppice_recorder_reset(recorder);
    accel_free(recorder->device, recorder);
}
