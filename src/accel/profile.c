/* Times steps. The device copies its timestamps to zeroed upload space, so the host never asks for a
 * query, and a recording that was never submitted counts for nothing. */
#include "accel/runtime.h"

#include <string.h>

enum {
    /* The steps that share one query pool. Untuned. */
    TIMER_STEPS = 128
};

typedef struct AccelTimer {
    struct AccelTimer *next;
    VkQueryPool pool;
    const uint64_t *times; /* The start and the end of each step. */
    VkDeviceAddress address;
    uint32_t count;
    uint32_t flushed;
    const char *steps[TIMER_STEPS];
} AccelTimer;

static VkResult add_timer(CoppiceRecorder *recorder)
{
    const CoppiceDevice *device = recorder->device;
    const size_t size = sizeof(uint64_t) * 2 * TIMER_STEPS;
    void *times;
    VkDeviceAddress address;
    VkResult result = accel_upload(recorder, size, &times, &address);
    if (result != VK_SUCCESS)
        return result;
    AccelTimer *timer = accel_allocate(device, sizeof *timer);
    if (!timer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *timer = (AccelTimer){.next = recorder->timers, .times = memset(times, 0, size), .address = address};

    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = 2 * TIMER_STEPS,
    };
    result = device->vk.CreateQueryPool(device->info.device, &info, device->info.allocator, &timer->pool);
    if (result != VK_SUCCESS) {
        accel_free(device, timer);
        return accel_check(device, "vkCreateQueryPool", result);
    }
    device->vk.CmdResetQueryPool(recorder->command_buffer, timer->pool, 0, info.queryCount);
    recorder->timers = timer;
    return VK_SUCCESS;
}

static void write_timestamp(const CoppiceRecorder *recorder, uint32_t query)
{
    recorder->device->vk.CmdWriteTimestamp(recorder->command_buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                           recorder->timers->pool, query);
}

VkResult accel_begin_timing(CoppiceRecorder *recorder, const char *step)
{
    if (!(recorder->device->info.flags & COPPICE_DEVICE_PROFILE))
        return VK_SUCCESS;
    if (!recorder->timers || recorder->timers->count == TIMER_STEPS) {
        accel_flush_timing(recorder);
        VkResult result = add_timer(recorder);
        if (result != VK_SUCCESS)
            return result;
    }
    AccelTimer *timer = recorder->timers;
    timer->steps[timer->count] = step;
    write_timestamp(recorder, 2 * timer->count);
    return VK_SUCCESS;
}

void accel_end_timing(CoppiceRecorder *recorder)
{
    if (recorder->timers)
        write_timestamp(recorder, 2 * recorder->timers->count++ + 1);
}

void accel_flush_timing(CoppiceRecorder *recorder)
{
    AccelTimer *timer = recorder->timers;
    if (!timer || timer->flushed == timer->count)
        return;
    const AccelFunctions *vk = &recorder->device->vk;
    uint32_t first = 2 * timer->flushed;
    VkDeviceSize offset;
    VkBuffer buffer = accel_find_upload(recorder, timer->address + first * sizeof(uint64_t), &offset);
    vk->CmdCopyQueryPoolResults(recorder->command_buffer, timer->pool, first, 2 * timer->count - first,
                                buffer, offset, sizeof(uint64_t),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vk->CmdPipelineBarrier(recorder->command_buffer, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
    timer->flushed = timer->count;
}

static double milliseconds_of(const CoppiceDevice *device, uint64_t ticks)
{
    return (double)ticks * device->properties.core.limits.timestampPeriod * 1e-6;
}

static void add_time(CoppiceDevice *device, const char *step, uint64_t ticks)
{
    if (!step) {
        accel_add_compile_time(device, milliseconds_of(device, ticks));
        return;
    }
    AccelProfileRow **link = &device->profile;
    while (*link && strcmp((*link)->step, step) != 0)
        link = &(*link)->next;
    if (!*link)
        *link = accel_allocate(device, sizeof **link);
    if (*link) {
        (*link)->step = step;
        (*link)->runs++;
        (*link)->ticks += ticks;
    }
}

void accel_collect_timing(CoppiceRecorder *recorder)
{
    /* Oldest first, so that rows come in the order in which steps first ran. */
    AccelTimer *oldest = NULL;
    while (recorder->timers) {
        AccelTimer *timer = recorder->timers;
        recorder->timers = timer->next;
        timer->next = oldest;
        oldest = timer;
    }
    CoppiceDevice *device = recorder->device;
    while (oldest) {
        AccelTimer *timer = oldest;
        oldest = timer->next;
        os_mutex_lock(&device->lock);
        for (size_t i = 0; i < timer->flushed; i++) {
            uint64_t start = timer->times[2 * i], end = timer->times[2 * i + 1];
            if (end != 0 && end >= start)
                add_time(device, timer->steps[i], end - start);
        }
        os_mutex_unlock(&device->lock);
        device->vk.DestroyQueryPool(device->info.device, timer->pool, device->info.allocator);
        accel_free(device, timer);
    }
}

void coppice_device_profile(CoppiceDevice *device,
                            void (*row)(void *user, const char *step, uint64_t runs, double milliseconds),
                            void *user)
{
    os_mutex_lock(&device->lock);
    for (const AccelProfileRow *next = device->profile; next; next = next->next) {
        /* Rows are only ever added, so the lock can be let go while the application's code runs. */
        AccelProfileRow copy = *next;
        os_mutex_unlock(&device->lock);
        row(user, copy.step, copy.runs, milliseconds_of(device, copy.ticks));
        os_mutex_lock(&device->lock);
    }
    os_mutex_unlock(&device->lock);
}
