#include "layer/device/library.h"

#include "accel/device.h"
#include "layer/core/log.h"
#include "layer/device/pipeline_cache.h"
#include "layer/device/warm_up.h"

static void log_for_library(void *instance, CoppiceLogLevel level, const char *line)
{
    if (!on_warm_up_thread())
        instance_log(instance, level, "%s", line);
}

static VkPipelineCache get_pipeline_cache(const void *device)
{
    return pipeline_cache_handle(device);
}

VkResult library_init(Device *device)
{
    Instance *instance = device->instance;
    const CoppiceDeviceInfo info = {
        .size = sizeof info,
        .instance = instance->handle,
        .physical_device = device->physical->handle,
        .device = device->handle,
        .get_instance_proc_addr = instance_next_proc_addr,
        .get_device_proc_addr = device->next.GetDeviceProcAddr,
        .allocator = host_callbacks(&device->allocator),
        .log = log_for_library,
        .log_user = instance,
        .flags = device->physical->kernel_features | (instance->debug_utils ? COPPICE_DEVICE_LABELS : 0u) |
                 (instance->settings.profile ? COPPICE_DEVICE_PROFILE : 0u),
        .builder = instance->settings.builder,
    };
    const VkResult result = coppice_device_create(&info, &device->library);
    if (result == VK_SUCCESS)
        accel_set_cache_source(device->library, (AccelCacheSource){get_pipeline_cache, device});
    return result;
}

void library_finish(Device *device)
{
    if (device->library)
        coppice_device_destroy(device->library);
}
