/* What the build knows. The definitions come from generate_tables.py. */
#ifndef COPPICE_LAYER_TABLES_H
#define COPPICE_LAYER_TABLES_H

#include "layer/core/newer_vulkan.h"

/* 0 for a struct that is neither in our headers nor in newer_vulkan.h. */
size_t chained_struct_size(VkStructureType type);

/* Changes whenever one of the library's kernels does. */
extern const uint64_t kernels_hash;

#endif
