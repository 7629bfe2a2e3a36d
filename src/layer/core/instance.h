/* The layer's record of a VkInstance. */
#ifndef COPPICE_LAYER_CORE_INSTANCE_H
#define COPPICE_LAYER_CORE_INSTANCE_H

#include "layer/core/dispatch.h"
#include "layer/core/registry.h"
#include "layer/core/settings.h"
#include "os/thread.h"

typedef struct Instance {
    VkInstance handle;
    InstanceDispatch next;
    PFN_vkGetInstanceProcAddr next_physical_device_proc_addr;
    VkAllocationCallbacks allocator;
    uint32_t api_version; /* the application's, or 1.1 if we have raised it */
    bool debug_utils;     /* VK_EXT_debug_utils is enabled */
    bool validation_misplaced;
    Settings settings;

    /* These lists belong to log.c and takeover.c. */
    OsMutex messengers_lock, physical_devices_lock;
    struct Messenger *messengers;
    struct PhysicalDevice *physical_devices;
} Instance;

/* From an instance or a physical device. */
static inline Instance *instance_of(const void *dispatchable)
{
    return registry_find(dispatchable);
}

/* The vkGetInstanceProcAddr that the library is given. It returns the next layer's functions. */
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_next_proc_addr(VkInstance handle, const char *name);

#endif
