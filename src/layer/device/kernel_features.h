/* The device features that give the library's kernels the subgroup behaviour that they assume. */
#ifndef COPPICE_LAYER_DEVICE_KERNEL_FEATURES_H
#define COPPICE_LAYER_DEVICE_KERNEL_FEATURES_H

#include "layer/core/arena.h"
#include "layer/device/physical_device.h"

enum {
    /* One for subgroup size control, and one for reconvergence. */
    MAX_KERNEL_EXTENSIONS = 2
};

/* Sets `kernel_features`. Returns what the device lacks at the application's version of Vulkan, or NULL. */
const char *kernel_features_read(PhysicalDevice *physical);

/* Lists the extensions that the features need, and returns their count. */
uint32_t kernel_features_extensions(const PhysicalDevice *physical, const char *names[MAX_KERNEL_EXTENSIONS]);

/* `info` is the caller's own copy. */
void kernel_features_enable(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info);

#endif
