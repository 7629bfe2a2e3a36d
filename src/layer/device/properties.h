/* The features, limits and formats of a physical device that we take over. */
#ifndef COPPICE_LAYER_DEVICE_PROPERTIES_H
#define COPPICE_LAYER_DEVICE_PROPERTIES_H

#include "layer/device/physical_device.h"

VkPhysicalDeviceAccelerationStructureFeaturesKHR accel_struct_features(const PhysicalDevice *physical);

#endif
