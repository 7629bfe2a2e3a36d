/* Another thread than the main one exits while kernels are compiled, by a mock compiler that constructs a
 * static on first use. The exit status says whether the compiling had stopped before that static was
 * destroyed. */
#include "layer/device/pipeline_cache.h"
#include "layer/device/warm_up.h"
#include "os/clock.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool has_static, first_kernel_is_done, has_stopped;

static void destroy_static(void)
{
    _Exit(has_stopped ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
VkResult __wrap_coppice_device_warm_up(CoppiceDevice *library, uint32_t kernels, uint32_t count)
{
    (void)library, (void)kernels, (void)count;
    static _Thread_local bool constructed_here;
    if (constructed_here)
        first_kernel_is_done = true;
    else if (!atomic_exchange(&has_static, true))
        constructed_here = atexit(destroy_static) == 0;
    os_sleep(1);
    return VK_INCOMPLETE;
}

bool __wrap_pipeline_cache_has_data(const Device *device)
{
    (void)device;
    /* The driver may call back from here, and an exit must not make this thread join itself. */
    if (!on_warm_up_thread())
        _Exit(EXIT_FAILURE);
    return false;
}

void __wrap_pipeline_cache_save(Device *device)
{
    (void)device;
    has_stopped = true;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void create_device_and_exit(void *device)
{
    const VkResult result = warm_up_init(device);
    while (result == VK_SUCCESS && !first_kernel_is_done)
        os_sleep(1);
    exit(EXIT_FAILURE); /* destroy_static replaces the status */
}

int main(void)
{
    static Device device;
    OsThread thread;
    if (os_thread_start(&thread, create_device_and_exit, &device))
        os_thread_join(&thread);
    return EXIT_FAILURE;
}
