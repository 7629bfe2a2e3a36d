/* Messages, to stderr and to the application's VK_EXT_debug_utils messengers. */
#ifndef COPPICE_LAYER_CORE_LOG_H
#define COPPICE_LAYER_CORE_LOG_H

#include "layer/core/instance.h"
#include "os/compiler.h"

/* One line, to every messenger and, if the log level admits it, to stderr. */
OS_PRINTF(3, 4) void instance_log(Instance *instance, CoppiceLogLevel level, const char *format, ...);

/* Calls one messenger, if it wants messages of this level. */
void log_to_messenger(const VkDebugUtilsMessengerCreateInfoEXT *messenger, CoppiceLogLevel level,
                      const char *line);

/* The caller allocates it. */
typedef struct Messenger {
    struct Messenger *next;
    VkDebugUtilsMessengerEXT handle;
    VkDebugUtilsMessengerCreateInfoEXT info;
} Messenger;

void log_add_messenger(Instance *instance, Messenger *messenger);
/* Returns it for the caller to free, or NULL. */
Messenger *log_remove_messenger(Instance *instance, VkDebugUtilsMessengerEXT handle);

#endif
