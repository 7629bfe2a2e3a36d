/* The definition comes from generate_struct_sizes.py. */
#ifndef COPPICE_LAYER_CORE_STRUCT_SIZES_H
#define COPPICE_LAYER_CORE_STRUCT_SIZES_H

#include "layer/core/newer_vulkan.h"

/* 0 for a struct that is neither in the Vulkan headers nor in newer_vulkan.h. */
size_t chained_struct_size(VkStructureType type);

#endif
