/* VK_NV_per_stage_descriptor_set lets a command describe its pipeline layout instead of naming one. Commands
 * are replayed after builds and traces, so a recording makes a real layout for each description. */
#ifndef COPPICE_LAYER_OBJECTS_DYNAMIC_LAYOUT_H
#define COPPICE_LAYER_OBJECTS_DYNAMIC_LAYOUT_H

#include "layer/device/device.h"

/* A list of them. It must not outlast the recording, as the handles of set layouts may be reused then. */
typedef struct DynamicLayout DynamicLayout;

/* Adds one to the list unless that has its equal. */
VkResult dynamic_layout_get(const Device *device, const VkAllocationCallbacks *allocator,
                            DynamicLayout **list, const VkPipelineLayoutCreateInfo *info,
                            VkPipelineLayout *handle);
void dynamic_layouts_free(const Device *device, const VkAllocationCallbacks *allocator, DynamicLayout **list);

#endif
