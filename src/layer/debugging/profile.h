/* The setting "profile": prints each metakernel step's device time when a device is destroyed, or at exit. */
#ifndef COPPICE_LAYER_DEBUGGING_PROFILE_H
#define COPPICE_LAYER_DEBUGGING_PROFILE_H

#include "layer/device/device.h"

bool profile_is_on(const Device *device);
VkResult profile_init(Device *device);
void profile_finish(Device *device);

#endif
