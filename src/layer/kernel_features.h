/* The features by which the library's kernels get the subgroups that they assume. */
#ifndef COPPICE_LAYER_KERNEL_FEATURES_H
#define COPPICE_LAYER_KERNEL_FEATURES_H

#include "layer/host_memory.h"
#include "layer/physical_device.h"

enum {
    MAX_KERNEL_EXTENSIONS = 2
};

/* Sets `kernel_features`. Returns what the device lacks at the application's version of Vulkan, or NULL. */
const char *kernel_features_read(PhysicalDevice *physical);

/* Lists the extensions that the features take, and returns their count. */
uint32_t kernel_features_extensions(const PhysicalDevice *physical, const char *names[MAX_KERNEL_EXTENSIONS]);

/* `info` is the caller's own copy. */
void kernel_features_enable(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info);

#endif
