/* Turns the device that the application asks for into the one that we ask of the driver. */
#ifndef COPPICE_LAYER_DEVICE_INFO_H
#define COPPICE_LAYER_DEVICE_INFO_H

#include "layer/chain.h"
#include "layer/physical_device.h"

/* What the application enables of ours, or that we must allow for. */
typedef struct Enabled {
    bool ray_tracing;
    bool maintenance1;
    bool our_deferred_operations;
    bool inherited_conditions;
} Enabled;

/* `info` is the caller's own copy. */
VkResult device_info_translate(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                               Enabled *enabled);

#endif
