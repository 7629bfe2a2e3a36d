/* Adds the application's VK_EXT_debug_utils messengers to the log. */
#include "layer/core/hook.h"
#include "layer/core/host_memory.h"
#include "layer/core/log.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_messenger(VkInstance instance_handle,
                                                       const VkDebugUtilsMessengerCreateInfoEXT *info,
                                                       const VkAllocationCallbacks *callbacks,
                                                       VkDebugUtilsMessengerEXT *handle)
{
    Instance *instance = instance_of(instance_handle);
    const VkAllocationCallbacks allocator = host_allocator(callbacks, &instance->allocator);
    Messenger *messenger = host_allocate(&allocator, sizeof *messenger, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (!messenger)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = instance->next.CreateDebugUtilsMessengerEXT(instance_handle, info, callbacks, handle);
    if (result != VK_SUCCESS) {
        host_free(&allocator, messenger);
        return result;
    }
    *messenger = (Messenger){.handle = *handle, .info = *info};
    log_add_messenger(instance, messenger);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_messenger(VkInstance instance_handle,
                                                    VkDebugUtilsMessengerEXT handle,
                                                    const VkAllocationCallbacks *callbacks)
{
    Instance *instance = instance_of(instance_handle);
    Messenger *messenger = log_remove_messenger(instance, handle);
    host_free(callbacks ? callbacks : &instance->allocator, messenger);
    instance->next.DestroyDebugUtilsMessengerEXT(instance_handle, handle, callbacks);
}

const Hook messenger_hooks[] = {
    HOOK(vkCreateDebugUtilsMessengerEXT, create_messenger),
    HOOK(vkDestroyDebugUtilsMessengerEXT, destroy_messenger),
    {0},
};
