#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "layer/warm_up.h"

#include "layer/device.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* More would find no kernel of a first build left to start. */
    MAX_THREADS = 16
};

static pthread_mutex_t devices_lock = PTHREAD_MUTEX_INITIALIZER;
static Device *devices;
static _Atomic pid_t owner; /* of the list: a forked child has none of its threads */
static _Thread_local bool is_ours;

bool on_warm_up_thread(void)
{
    return is_ours;
}

/* A kernel that fails here is tried again, and reported, when it is needed. */
static void *compile_kernels(void *argument)
{
    Device *device = argument;
    is_ours = true;
    while (!device->warm_up.stopping &&
           coppice_device_warm_up(device->library, COPPICE_KERNELS_STRUCTURES, 1) == VK_INCOMPLETE)
        continue;
    return NULL;
}

/* One core is left to the application. */
static void *lead(void *device)
{
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    pthread_t others[MAX_THREADS - 1];
    int count = 0;
    while (count < cores - 2 && count < MAX_THREADS - 1 &&
           pthread_create(&others[count], NULL, compile_kernels, device) == 0)
        count++;
    compile_kernels(device);
    while (count--)
        pthread_join(others[count], NULL);
    pipeline_cache_save(device);
    return NULL;
}

/* Stops one device, or those of one instance, or with neither all. */
static void stop(const Device *one, const Instance *instance)
{
    if (owner != getpid())
        return;
    pthread_mutex_lock(&devices_lock);
    for (Device **link = &devices, *device; (device = *link);) {
        WarmUp *warm_up = &device->warm_up;
        if ((one && device != one) || (instance && device->instance != instance)) {
            link = &warm_up->next;
            continue;
        }
        *link = warm_up->next;
        warm_up->stopping = true;
        if (warm_up->has_thread)
            pthread_join(warm_up->thread, NULL);
        /* At exit no command is running, so the driver may not call the application's allocator. */
        if (one || instance || !host_callbacks(&device->allocator))
            pipeline_cache_save(device);
    }
    pthread_mutex_unlock(&devices_lock);
}

void warm_up_stop(const Device *device)
{
    stop(device, NULL);
}

void warm_up_stop_all(const Instance *instance)
{
    stop(NULL, instance);
}

/* An application's debug callback may exit on one of our threads, which could not wait for itself. */
static void stop_at_exit(void)
{
    if (!is_ours)
        stop(NULL, NULL);
}

/* Statics that a compiler beneath us makes later are destroyed before our exit handler runs. Only the
 * destructors of the exiting thread come before them all. This is how C++ registers those. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern char __dso_handle[];
/* NOLINTEND(bugprone-reserved-identifier) */

static void stop_with_main_thread(void *unused)
{
    (void)unused;
    stop_at_exit();
}

/* Another thread's end is not the program's. */
static void watch_main_thread(void)
{
    static bool watched;
    if (gettid() == getpid() && !watched)
        watched = __cxa_thread_atexit_impl(stop_with_main_thread, NULL, __dso_handle) == 0;
}

/* The application's signals are not for our threads. */
static void start_threads(Device *device)
{
    watch_main_thread();
    sigset_t all, before;
    sigfillset(&all);
    if (pthread_sigmask(SIG_SETMASK, &all, &before) != 0)
        return;
    device->warm_up.has_thread = pthread_create(&device->warm_up.thread, NULL, lead, device) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void warm_up_start(Device *device)
{
    /* Registered after the driver's own handlers, this runs before them. */
    if (atexit(stop_at_exit) != 0)
        return;
    pthread_mutex_lock(&devices_lock);
    device->warm_up.next = owner == getpid() ? devices : NULL;
    devices = device;
    owner = getpid();
    /* An allocator may be called only on the application's threads, and the driver would call it on ours. */
    if (!host_callbacks(&device->allocator))
        start_threads(device);
    pthread_mutex_unlock(&devices_lock);
}
