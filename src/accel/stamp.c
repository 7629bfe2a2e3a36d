#include "accel/stamp.h"

#include <time.h>

#include "accel/runtime.h"

/* 2^64 over the golden ratio, whose multiples lie as far apart as any can (Knuth's Fibonacci hashing). */
#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* Structures may outlive the CoppiceDevice that built them, so its sequence starts from the time. A stamp is
 * odd, and so never zero. */
VkResult accel_upload_stamps(CoppiceRecorder *recorder, uint32_t count, VkDeviceAddress *counters)
{
    void *space;
    const VkResult result = accel_upload(recorder, count * sizeof(uint64_t), &space, counters);
    if (result != VK_SUCCESS)
        return result;

    CoppiceDevice *device = recorder->device;
    pthread_mutex_lock(&device->lock);
    struct timespec now;
    if (device->next_stamp == 0 && timespec_get(&now, TIME_UTC))
        device->next_stamp = ((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec) * GOLDEN_STEP;
    const uint64_t first = device->next_stamp;
    device->next_stamp += count * GOLDEN_STEP;
    pthread_mutex_unlock(&device->lock);

    uint64_t *stamps = space;
    for (uint32_t i = 0; i < count; i++)
        stamps[i] = (first + i * GOLDEN_STEP) | 1;
    return VK_SUCCESS;
}
