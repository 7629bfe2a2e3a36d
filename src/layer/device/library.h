/* Creates a device's CoppiceDevice, `device->library`, through which the layer calls src/accel. */
#ifndef COPPICE_LAYER_DEVICE_LIBRARY_H
#define COPPICE_LAYER_DEVICE_LIBRARY_H

#include "layer/device/device.h"

VkResult library_init(Device *device);
void library_finish(Device *device);

#endif
