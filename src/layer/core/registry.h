/* Finds the layer's record of an instance or a device from any dispatchable handle that descends from it. */
#ifndef COPPICE_LAYER_CORE_REGISTRY_H
#define COPPICE_LAYER_CORE_REGISTRY_H

#include <vulkan/vulkan_core.h>

VkResult registry_add(const void *dispatchable, void *record);
void registry_remove(const void *record);
void *registry_find(const void *dispatchable);

/* Calls `callback` if this process, and not a forked child, exits with the record still registered. The
 * driver may be gone by then. */
void registry_at_exit(const void *record, void (*callback)(void *record));

#endif
