/* What follows from vk.xml. The definitions come from generate_tables.py. */
#ifndef COPPICE_LAYER_TABLES_H
#define COPPICE_LAYER_TABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan.h>

/* The driver's extensions that stay visible when we take over, sorted by strcmp. */
extern const char *const passed_extensions[];
extern const size_t passed_extension_count;

/* 0 for a struct that our headers don't know. */
size_t chained_struct_size(VkStructureType type);

bool is_hidden_feature_struct(VkStructureType type);

#endif
