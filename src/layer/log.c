/* Messages. We call the application's debug messengers ourselves: vkSubmitDebugUtilsMessageEXT takes the
 * loader's lock, which is already held while devices are enumerated and created. */
#include "layer/host_memory.h"
#include "layer/instance.h"

#include <stdarg.h>
#include <stdio.h>
#include <utlist.h>

typedef struct Messenger {
    struct Messenger *next;
    VkDebugUtilsMessengerEXT handle;
    VkDebugUtilsMessengerCreateInfoEXT info;
} Messenger;

static const struct {
    const char *prefix;
    VkDebugUtilsMessageSeverityFlagBitsEXT severity;
} levels[] = {
    [COPPICE_LOG_ERROR] = {"error: ", VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT},
    [COPPICE_LOG_WARNING] = {"warning: ", VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT},
    [COPPICE_LOG_INFO] = {"", VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT},
};

void messenger_tell(const VkDebugUtilsMessengerCreateInfoEXT *messenger, CoppiceLogLevel level,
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
        fprintf(stderr, "coppice: %s%s\n", levels[level].prefix, line);
    pthread_mutex_lock(&instance->messengers_lock);
    for (const Messenger *messenger = instance->messengers; messenger; messenger = messenger->next)
        messenger_tell(&messenger->info, level, line);
    pthread_mutex_unlock(&instance->messengers_lock);
}

static VkResult create_messenger(VkInstance instance_handle, const VkDebugUtilsMessengerCreateInfoEXT *info,
                                 const VkAllocationCallbacks *given, VkDebugUtilsMessengerEXT *handle)
{
    Instance *instance = instance_of(instance_handle);
    const VkAllocationCallbacks allocator = host_allocator(given, &instance->allocator);
    Messenger *messenger = host_allocate(&allocator, sizeof *messenger, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (!messenger)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = instance->next.CreateDebugUtilsMessengerEXT(instance_handle, info, given, handle);
    if (result != VK_SUCCESS) {
        host_free(&allocator, messenger);
        return result;
    }
    *messenger = (Messenger){.handle = *handle, .info = *info};
    pthread_mutex_lock(&instance->messengers_lock);
    LL_PREPEND(instance->messengers, messenger);
    pthread_mutex_unlock(&instance->messengers_lock);
    return VK_SUCCESS;
}

static void destroy_messenger(VkInstance instance_handle, VkDebugUtilsMessengerEXT handle,
                              const VkAllocationCallbacks *given)
{
    Instance *instance = instance_of(instance_handle);
    Messenger *messenger;
    pthread_mutex_lock(&instance->messengers_lock);
    LL_SEARCH_SCALAR(instance->messengers, messenger, handle, handle);
    if (messenger)
        LL_DELETE(instance->messengers, messenger);
    pthread_mutex_unlock(&instance->messengers_lock);
    host_free(given ? given : &instance->allocator, messenger);
    instance->next.DestroyDebugUtilsMessengerEXT(instance_handle, handle, given);
}

const Hook messenger_hooks[] = {
    HOOK(vkCreateDebugUtilsMessengerEXT, create_messenger),
    HOOK(vkDestroyDebugUtilsMessengerEXT, destroy_messenger),
    {0},
};
