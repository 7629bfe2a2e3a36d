/* The loader's links to the layers beneath ours, in the chains of vkCreateInstance and vkCreateDevice. */
#ifndef COPPICE_LAYER_CORE_LOADER_LINK_H
#define COPPICE_LAYER_CORE_LOADER_LINK_H

#include <vulkan/vk_layer.h>

/* Each returns the link to the next layer, or NULL, and advances the list for that layer. The loader takes
 * our implicit and explicit manifests for two layers, so any further copy of ours is unlinked first. */
const VkLayerInstanceLink *loader_link_take_instance(const void *chain);
const VkLayerDeviceLink *loader_link_take_device(const void *chain);

#endif
