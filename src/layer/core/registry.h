/* Finds the layer's record of an instance or a device from any dispatchable handle that descends from it. */
#ifndef COPPICE_LAYER_CORE_REGISTRY_H
#define COPPICE_LAYER_CORE_REGISTRY_H

#include "layer/core/record_cache.h"
#include "os/compiler.h"

#include <vulkan/vulkan_core.h>

VkResult registry_add(const void *dispatchable, void *record);
void registry_remove(const void *record);
OS_COLD void *registry_search(const void *key);

/* A dispatchable handle starts with a pointer to the loader's dispatch table, which it shares with its
 * parent. */
static inline const void *dispatch_key(const void *dispatchable)
{
    return *(const void *const *)dispatchable;
}

static inline void *registry_find(const void *dispatchable)
{
    const void *key = dispatch_key(dispatchable);
    return record_cache_has(key) ? record_cache_get(key) : registry_search(key);
}

/* Calls `callback` if this process, and not a forked child, exits with the record still registered. The
 * driver may be gone by then. */
void registry_at_exit(const void *record, void (*callback)(void *record));

#endif
