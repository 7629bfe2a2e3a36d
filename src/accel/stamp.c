#include "accel/stamp.h"

#include "accel/runtime.h"
#include "os/clock.h"

/* Twice 2^31 over the golden ratio, whose multiples lie as far apart as any can (Knuth's Fibonacci hashing).
 * From an odd start it goes through all odd numbers, so a stamp is never zero. */
#define STAMP_STEP 0x9e3779bau

VkResult accel_upload_stamps(CoppiceRecorder *recorder, uint32_t count, VkDeviceAddress *counters)
{
    void *space;
    const VkResult result = accel_upload(recorder, count * sizeof(uint32_t), &space, counters);
    if (result != VK_SUCCESS)
        return result;

    CoppiceDevice *device = recorder->device;
    os_mutex_lock(&device->lock);
    if (device->next_stamp == 0) {
        /* Structures may outlive the CoppiceDevice that built them, so each starts somewhere else. */
        const uint64_t nanoseconds = (uint64_t)(1e9 * os_clock_seconds());
        device->next_stamp = (uint32_t)nanoseconds * STAMP_STEP + 1;
    }
    const uint32_t first = device->next_stamp;
    device->next_stamp += count * STAMP_STEP;
    os_mutex_unlock(&device->lock);

    uint32_t *stamps = space;
    for (uint32_t i = 0; i < count; i++)
        stamps[i] = first + i * STAMP_STEP;
    return VK_SUCCESS;
}
