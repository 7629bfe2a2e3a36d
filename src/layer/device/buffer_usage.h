/* To the driver, a buffer with a ray tracing usage is a storage buffer with a device address. */
#ifndef COPPICE_LAYER_DEVICE_BUFFER_USAGE_H
#define COPPICE_LAYER_DEVICE_BUFFER_USAGE_H

#include "layer/core/arena.h"
#include "layer/core/newer_vulkan.h"
#include "layer/device/physical_device.h"

/* Translates `*usage` and the chain of `head`, the caller's own copy of the struct that holds it. Returns
 * whether the buffer may hold acceleration structures. */
bool buffer_usage_translate(Arena *arena, void *head, VkBufferUsageFlags *usage);

/* For VK_NV_ray_tracing, whose builds and traces can read any buffer. `info` is the caller's own copy. False
 * if the usage is left as it is, because the driver could no longer import or export the buffer. */
bool buffer_usage_add_address(Arena *arena, const PhysicalDevice *physical, VkBufferCreateInfo *info);

/* The flags of an address range say whether its buffers have storage usage, which we may have added. */
static inline VkAddressCommandFlagsKHR translate_address_flags(VkAddressCommandFlagsKHR flags)
{
    return flags & VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR
               ? flags
               : flags | VK_ADDRESS_COMMAND_UNKNOWN_STORAGE_BUFFER_USAGE_BIT_KHR;
}

#endif
