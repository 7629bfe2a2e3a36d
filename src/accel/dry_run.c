#include "accel/dry_run.h"

#include "accel/runtime.h"

#include <stdio.h>

typedef struct DryRecorder {
    CoppiceRecorder base; /* First, so that coppice_recorder_destroy frees the whole. */
    AccelObserver *observer;
    void *user;
} DryRecorder;

static VkResult observe_dispatch(CoppiceRecorder *recorder, const GrlDispatch *dispatch)
{
    const DryRecorder *dry = (const DryRecorder *)recorder;
    dry->observer(dry->user, dispatch);
    return VK_SUCCESS;
}

static void observe_barrier(CoppiceRecorder *recorder, bool for_indirect)
{
    (void)for_indirect;
    observe_dispatch(recorder, NULL);
}

/* The block's memory follows it in one allocation. */
static VkResult create_host_block(const CoppiceDevice *device, size_t size, AccelBlock **created)
{
    AccelBlock *block = accel_allocate(device, sizeof *block + size);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *block = (AccelBlock){.buffer = {.host = block + 1, .address = (uintptr_t)(block + 1)}, .size = size};
    *created = block;
    return VK_SUCCESS;
}

static const AccelBackend dry_backend = {observe_dispatch, observe_barrier, create_host_block};

static void log_to_stderr(void *user, CoppiceLogLevel level, const char *line)
{
    (void)user;
    if (level != COPPICE_LOG_INFO)
        fprintf(stderr, "coppice: %s\n", line);
}

VkResult accel_dry_device_create(VkPhysicalDeviceType type, CoppiceDevice **device)
{
    const CoppiceDeviceInfo info = {.size = sizeof info, .log = log_to_stderr};
    const VkResult result = accel_device_allocate(&info, device);
    if (result == VK_SUCCESS)
        (*device)->properties.core.deviceType = type;
    return result;
}

VkResult accel_dry_recorder_create(CoppiceDevice *device, AccelObserver *observer, void *user,
                                   CoppiceRecorder **recorder)
{
    DryRecorder *dry = accel_allocate(device, sizeof *dry);
    *recorder = dry ? &dry->base : NULL;
    if (!dry)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *dry = (DryRecorder){{.device = device, .backend = &dry_backend}, observer, user};
    return VK_SUCCESS;
}
