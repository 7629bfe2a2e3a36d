/* Turns the application's VkDeviceCreateInfo into the one for the driver. */
#ifndef COPPICE_LAYER_DEVICE_CREATE_INFO_H
#define COPPICE_LAYER_DEVICE_CREATE_INFO_H

#include "layer/core/arena.h"
#include "layer/device/device.h"

/* `info` is the caller's own copy. */
VkResult device_create_info_translate(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                      EnabledFeatures *enabled);

#endif
