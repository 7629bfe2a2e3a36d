/* Probes each physical device once, and decides whether the layer takes it over: provides its ray tracing. */
#ifndef COPPICE_LAYER_DEVICE_TAKEOVER_H
#define COPPICE_LAYER_DEVICE_TAKEOVER_H

#include "layer/device/physical_device.h"

/* Probes the device when it is first seen. NULL if memory runs out. */
const PhysicalDevice *physical_device_of(VkPhysicalDevice handle);
/* NULL unless the layer takes this device over. */
const PhysicalDevice *physical_device_taken_over(VkPhysicalDevice handle);
void physical_devices_free(Instance *instance);

#endif
