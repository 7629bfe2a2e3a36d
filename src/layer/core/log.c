/* We call the application's debug messengers ourselves: vkSubmitDebugUtilsMessageEXT takes the loader's lock,
 * which is already held while devices are enumerated and created. */
#include "layer/core/log.h"

#include "os/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <utlist.h>

static const struct {
    const char *prefix;
    VkDebugUtilsMessageSeverityFlagBitsEXT severity;
} levels[] = {
    [COPPICE_LOG_ERROR] = {"error: ", VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT},
    [COPPICE_LOG_WARNING] = {"warning: ", VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT},
    [COPPICE_LOG_INFO] = {"", VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT},
};

void log_to_messenger(const VkDebugUtilsMessengerCreateInfoEXT *messenger, CoppiceLogLevel level,
                      const char *line)
{
    const VkDebugUtilsMessageTypeFlagsEXT type = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
    const VkDebugUtilsMessengerCallbackDataEXT message = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
        .pMessageIdName = "Coppice",
        .pMessage = line,
    };
    if (messenger->messageSeverity & levels[level].severity && messenger->messageType & type)
        messenger->pfnUserCallback(levels[level].severity, type, &message, messenger->pUserData);
}

void instance_log(Instance *instance, CoppiceLogLevel level, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    if (level <= instance->settings.log_level)
        os_log("coppice: %s%s\n", levels[level].prefix, line);
    os_mutex_lock(&instance->messengers_lock);
    for (const Messenger *messenger = instance->messengers; messenger; messenger = messenger->next)
        log_to_messenger(&messenger->info, level, line);
    os_mutex_unlock(&instance->messengers_lock);
}

void log_add_messenger(Instance *instance, Messenger *messenger)
{
    os_mutex_lock(&instance->messengers_lock);
    LL_PREPEND(instance->messengers, messenger);
    os_mutex_unlock(&instance->messengers_lock);
}

Messenger *log_remove_messenger(Instance *instance, VkDebugUtilsMessengerEXT handle)
{
    Messenger *messenger;
    os_mutex_lock(&instance->messengers_lock);
    LL_SEARCH_SCALAR(instance->messengers, messenger, handle, handle);
    if (messenger)
        LL_DELETE(instance->messengers, messenger);
    os_mutex_unlock(&instance->messengers_lock);
    return messenger;
}
