#ifndef COPPICE_LAYER_INSTANCE_H
#define COPPICE_LAYER_INSTANCE_H

#include "layer/dispatch.h"
#include "layer/settings.h"

#include <pthread.h>

typedef struct Instance {
    VkInstance handle;
    InstanceDispatch next;
    VkAllocationCallbacks allocator;
    uint32_t api_version; /* the application's */
    bool debug_utils;
    bool validation_misplaced;
    Settings settings;

    pthread_mutex_t physical_devices_lock, messengers_lock;
    struct Messenger *messengers;
    struct PhysicalDevice *physical_devices;
} Instance;

/* From an instance or a physical device. */
static inline Instance *instance_of(const void *dispatchable)
{
    return dispatch_record(dispatchable);
}

/* One line, to the application's debug messengers and, if the log level admits it, to stderr. */
__attribute__((format(printf, 3, 4))) void instance_log(Instance *instance, CoppiceLogLevel level,
                                                        const char *format, ...);

void messenger_tell(const VkDebugUtilsMessengerCreateInfoEXT *messenger, CoppiceLogLevel level,
                    const char *line);

/* The vkGetInstanceProcAddr that the library is given: it leads past us. */
PFN_vkVoidFunction instance_next_function(VkInstance handle, const char *name);

bool names_include(const char *const *names, uint32_t count, const char *name);

#endif
