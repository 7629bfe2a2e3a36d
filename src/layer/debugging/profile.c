#include "layer/debugging/profile.h"

#include "os/log.h"

#include <inttypes.h>

static void print_profile_row(void *user, const char *step, uint64_t runs, double milliseconds)
{
    bool *has_heading = user;
    if (!*has_heading)
        os_log("coppice: %12s %10s  %s\n", "device ms", "runs", "step");
    *has_heading = true;
    os_log("coppice: %12.3f %10" PRIu64 "  %s\n", milliseconds, runs, step);
}

static void print_profile(void *record)
{
    const Device *device = record;
    coppice_device_profile(device->library, print_profile_row, &(bool){false});
    CoppiceCompileTimes times;
    coppice_device_compile_times(device->library, &times);
    os_log("coppice: compiling %u kernels took %.1f ms more, over all threads; recording waited %.1f ms\n",
           times.kernel_count, times.milliseconds, times.stalled_milliseconds);
}

bool profile_is_on(const Device *device)
{
    return device_has_ray_tracing(device) && device->instance->settings.profile;
}

VkResult profile_init(Device *device)
{
    registry_at_exit(device, print_profile);
    return VK_SUCCESS;
}

void profile_finish(Device *device)
{
    if (device->library)
        print_profile(device);
}
