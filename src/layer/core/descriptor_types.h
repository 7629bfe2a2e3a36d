#ifndef COPPICE_LAYER_CORE_DESCRIPTOR_TYPES_H
#define COPPICE_LAYER_CORE_DESCRIPTOR_TYPES_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

static inline bool is_accel_struct_descriptor(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR ||
           type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV;
}

#endif
