/* Ray tracing calls end in this layer, so a validation layer below it never sees them. */
#ifndef COPPICE_LAYER_DEBUGGING_VALIDATION_ORDER_H
#define COPPICE_LAYER_DEBUGGING_VALIDATION_ORDER_H

#include "layer/core/instance.h"

#include <vulkan/vk_layer.h>

/* Whether validation is among the layers `below`. An application that names both layers has chosen their
 * order, and then it does not count. */
bool validation_is_misplaced(const VkInstanceCreateInfo *info, const VkLayerInstanceLink *below);

/* Says how to put it above, once in a process. */
void validation_warn_once(Instance *instance);

#endif
