/* Threads that compile a device's kernels ahead of need, and then save its pipeline cache. */
#ifndef COPPICE_LAYER_DEVICE_WARM_UP_H
#define COPPICE_LAYER_DEVICE_WARM_UP_H

#include "layer/device/device.h"

/* Where no thread can be started, kernels are compiled on first use. */
VkResult warm_up_init(Device *device);

/* Waits for the kernels that are being compiled, and saves the cache. A normal exit does the same. */
void warm_up_finish(Device *device);
/* Likewise for the devices that were never destroyed, as their driver is about to be unloaded. */
void warm_up_stop_all(const Instance *instance);

/* The application's callbacks must not be called on one. */
bool on_warm_up_thread(void);

#endif
