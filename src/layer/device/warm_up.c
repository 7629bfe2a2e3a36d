#include "layer/device/warm_up.h"

#include "layer/device/pipeline_cache.h"
#include "os/clock.h"
#include "os/exit.h"

#include <limits.h>
#include <stdatomic.h>

enum {
    /* More would find no kernel of a first build left to start. */
    MAX_THREADS = 16,
    /* Those of a first build, which shaders/meson.build lists first. */
    FIRST_KERNELS = 13,
    /* Longer than a program takes for its first builds, if their kernels are in the cache. */
    PAUSE_MILLISECONDS = 250,
    POLL_MILLISECONDS = 2,
};

typedef struct WarmUp {
    struct WarmUp *next; /* among those that have not been stopped */
    Device *device;
    OsThread first_thread; /* which starts and joins the others */
    bool has_thread;
    atomic_bool stopping;
    atomic_int kernels_left; /* for the present threads to start */
} WarmUp;

static OsMutex running_lock = OS_MUTEX_INIT;
static WarmUp *running;
static _Atomic uint32_t running_process; /* a forked child inherits the list, but none of its threads */
static _Thread_local bool is_warm_up_thread;

bool on_warm_up_thread(void)
{
    return is_warm_up_thread;
}

static void stop_at_exit(void);

/* A kernel that fails here is tried again, and reported, when it is needed. */
static void compile_kernels(void *argument)
{
    WarmUp *warm_up = argument;
    is_warm_up_thread = true;
    while (!warm_up->stopping && warm_up->kernels_left-- > 0 &&
           coppice_device_warm_up(warm_up->device->library, COPPICE_KERNELS_STRUCTURES, 1) == VK_INCOMPLETE)
        os_before_exit(stop_at_exit); /* again, to come before the statics that the compiler has just made */
}

static void compile_on_all_cpus(WarmUp *warm_up, int kernel_count)
{
    warm_up->kernels_left = kernel_count;
    const uint32_t cpus = os_cpu_count();
    OsThread others[MAX_THREADS - 1];
    uint32_t count = 0;
    /* This thread takes one CPU, and another is left to the application. */
    while (!warm_up->stopping && count + 2 < cpus && (int)count + 1 < kernel_count &&
           count < COUNT_OF(others) && os_thread_start(&others[count], compile_kernels, warm_up))
        count++;
    compile_kernels(warm_up);
    while (count)
        os_thread_join(&others[--count]);
}

/* NVIDIA's driver loads cached pipelines one at a time, so the less likely ones would hold up a first build.
 */
static void run_first_thread(void *argument)
{
    WarmUp *warm_up = argument;
    is_warm_up_thread = true;
    if (pipeline_cache_has_data(warm_up->device)) {
        compile_on_all_cpus(warm_up, FIRST_KERNELS);
        for (int waited = 0; waited < PAUSE_MILLISECONDS && !warm_up->stopping; waited += POLL_MILLISECONDS)
            os_sleep(POLL_MILLISECONDS);
    }
    compile_on_all_cpus(warm_up, INT_MAX);
    pipeline_cache_save(warm_up->device);
}

/* Stops the threads of one device, or of one instance's devices, or with neither of all. */
static void stop(const Device *only_device, const Instance *only_instance)
{
    if (running_process != os_process_id())
        return;
    os_mutex_lock(&running_lock);
    for (WarmUp **link = &running, *warm_up; (warm_up = *link);) {
        Device *device = warm_up->device;
        if ((only_device && device != only_device) || (only_instance && device->instance != only_instance)) {
            link = &warm_up->next;
            continue;
        }
        *link = warm_up->next;
        warm_up->stopping = true;
        if (warm_up->has_thread)
            os_thread_join(&warm_up->first_thread);
        /* At exit no Vulkan command is running, so the driver may not call the application's allocator. */
        if (only_device || only_instance || !host_callbacks(&device->allocator))
            pipeline_cache_save(device);
    }
    os_mutex_unlock(&running_lock);
}

void warm_up_finish(Device *device)
{
    stop(device, NULL);
    device_free(device, device->warm_up);
}

void warm_up_stop_all(const Instance *instance)
{
    stop(NULL, instance);
}

/* An application's debug callback may exit on one of our threads, which could not join itself. */
static void stop_at_exit(void)
{
    if (!is_warm_up_thread)
        stop(NULL, NULL);
}

VkResult warm_up_init(Device *device)
{
    WarmUp *warm_up = device->warm_up = device_allocate(device, sizeof *warm_up);
    if (!warm_up)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    warm_up->device = device;
    os_mutex_lock(&running_lock);
    if (os_before_exit(stop_at_exit)) {
        warm_up->next = running_process == os_process_id() ? running : NULL;
        running = warm_up;
        running_process = os_process_id();
        /* An allocator may be called only on the application's threads, and the driver would call it on ours.
         */
        if (!host_callbacks(&device->allocator))
            warm_up->has_thread = os_thread_start(&warm_up->first_thread, run_first_thread, warm_up);
    }
    os_mutex_unlock(&running_lock);
    return VK_SUCCESS;
}
