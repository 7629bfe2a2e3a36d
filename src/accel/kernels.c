/* A device's metakernels and pipelines, each made once: by a warm-up, or else when it is first needed. */
#include "accel/runtime.h"

#include "os/clock.h"

#include <string.h>

static void *allocate(void *device, size_t size)
{
    return accel_allocate(device, size);
}

static void release(void *device, void *memory)
{
    accel_free(device, memory);
}

GrlContext accel_context(CoppiceDevice *device)
{
    return (GrlContext){.allocator = {allocate, release, device}};
}

VkResult accel_context_result(const CoppiceDevice *device, const GrlContext *context)
{
    if (!context->failed)
        return VK_SUCCESS;
    if (context->out_of_memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    accel_log(device, COPPICE_LOG_ERROR, "%s", context->error);
    return VK_ERROR_UNKNOWN;
}

VkResult accel_get_program(CoppiceDevice *device, const GrlProgram **program)
{
    os_mutex_lock(&device->kernel_lock);
    if (!device->program) {
        grl_release(&device->context);
        device->context = accel_context(device);
        device->program = grl_load(&device->context, device->library);
    }
    *program = device->program;
    VkResult result = accel_context_result(device, &device->context);
    os_mutex_unlock(&device->kernel_lock);
    return result;
}

static double milliseconds_now(void)
{
    return 1e3 * os_clock_seconds();
}

/* Called with the lock held, which it releases while the driver compiles. */
static VkResult compile(CoppiceDevice *device, const GrlKernel *kernel)
{
    device->compiling[kernel->index] = true;
    os_mutex_unlock(&device->kernel_lock);
    const double start = milliseconds_now();
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result = accel_create_pipeline(device, kernel, &pipeline);
    os_mutex_lock(&device->kernel_lock);

    device->compile_times.milliseconds += milliseconds_now() - start;
    if (result == VK_SUCCESS) {
        device->pipelines[kernel->index] = pipeline;
        device->compile_times.kernel_count++;
    }
    device->compiling[kernel->index] = false;
    os_condition_broadcast(&device->compiled);
    return result;
}

VkResult accel_get_pipeline(CoppiceDevice *device, const GrlKernel *kernel, VkPipeline *pipeline)
{
    VkResult result = VK_SUCCESS;
    os_mutex_lock(&device->kernel_lock);
    if (!device->pipelines[kernel->index]) {
        const double start = milliseconds_now();
        while (device->compiling[kernel->index])
            os_condition_wait(&device->compiled, &device->kernel_lock);
        if (!device->pipelines[kernel->index])
            result = compile(device, kernel);
        device->compile_times.stalled_milliseconds += milliseconds_now() - start;
    }
    *pipeline = device->pipelines[kernel->index];
    os_mutex_unlock(&device->kernel_lock);
    return result;
}

static bool is_in_folder(const GrlKernel *kernel, const char *folder)
{
    return strncmp(kernel->spirv.name, folder, strlen(folder)) == 0;
}

/* The kernel of indirect traces is in no group: it is tiny, and few programs need it. */
static uint32_t group_of(const GrlKernel *kernel)
{
    if (is_in_folder(kernel, "launch/"))
        return 0;
    return is_in_folder(kernel, "broadphase/") ? COPPICE_KERNELS_BROADPHASE : COPPICE_KERNELS_STRUCTURES;
}

/* shaders/meson.build lists the kernels in the order that is wanted here. */
VkResult coppice_device_warm_up(CoppiceDevice *device, uint32_t groups, uint32_t max_count)
{
    if (groups & ~(uint32_t)(COPPICE_KERNELS_STRUCTURES | COPPICE_KERNELS_BROADPHASE)) {
        accel_log(device, COPPICE_LOG_ERROR, "0x%x is not made of CoppiceKernelGroupBits", groups);
        return VK_ERROR_UNKNOWN;
    }
    const GrlProgram *program;
    VkResult result = accel_get_program(device, &program);
    os_mutex_lock(&device->kernel_lock);
    for (uint32_t i = 0; result == VK_SUCCESS && i < program->kernel_count; i++)
        if ((groups & group_of(&program->kernels[i])) && !device->pipelines[i] && !device->compiling[i])
            result = max_count-- ? compile(device, &program->kernels[i]) : VK_INCOMPLETE;
    os_mutex_unlock(&device->kernel_lock);
    return result;
}

void accel_add_compile_time(CoppiceDevice *device, double milliseconds)
{
    os_mutex_lock(&device->kernel_lock);
    device->compile_times.milliseconds += milliseconds;
    os_mutex_unlock(&device->kernel_lock);
}

void coppice_device_compile_times(CoppiceDevice *device, CoppiceCompileTimes *times)
{
    os_mutex_lock(&device->kernel_lock);
    *times = device->compile_times;
    os_mutex_unlock(&device->kernel_lock);
}
