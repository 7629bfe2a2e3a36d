#include "accel/stamp.h"

#include "accel/runtime.h"
#include "os/clock.h"

uint32_t accel_take_stamps(CoppiceDevice *device, uint32_t count)
{
    os_mutex_lock(&device->lock);
    if (device->next_stamp == 0) {
        /* Structures may outlive the CoppiceDevice that built them, so each starts somewhere else. */
        const uint64_t nanoseconds = (uint64_t)(1e9 * os_clock_seconds());
        device->next_stamp = (uint32_t)nanoseconds * ACCEL_STAMP_STEP + 1;
    }
    const uint32_t first = device->next_stamp;
    device->next_stamp += count * ACCEL_STAMP_STEP;
    os_mutex_unlock(&device->lock);
    return first;
}
