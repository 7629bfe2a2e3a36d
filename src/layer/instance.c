#include "layer/instance.h"

#include "layer/chain.h"
#include "layer/physical_device.h"
#include "layer/validation_order.h"
#include "layer/warm_up.h"

#include <string.h>
#include <vulkan/vk_layer.h>

PFN_vkVoidFunction instance_next_function(VkInstance handle, const char *name)
{
    return instance_dispatch_find(&instance_of(handle)->next, handle, name);
}

bool names_include(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

typedef struct Creation {
    Instance *instance;
    const void *chain;
} Creation;

/* The only messengers so far are those in the chain of vkCreateInstance. */
static void complain_of_setting(void *user, const char *line)
{
    const Creation *creation = user;
    instance_log(creation->instance, COPPICE_LOG_ERROR, "%s", line);
    const VkStructureType type = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT;
    for (const VkDebugUtilsMessengerCreateInfoEXT *messenger = chain_find(creation->chain, type); messenger;
         messenger = chain_find(messenger->pNext, type))
        messenger_tell(messenger, COPPICE_LOG_ERROR, line);
}

/* The loader's link to the next layer. Each layer moves it on by one. */
static VkLayerInstanceCreateInfo *find_link(const void *chain)
{
    const VkLayerInstanceCreateInfo *link;
    while ((link = chain_find(chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)) &&
           link->function != VK_LAYER_LINK_INFO)
        chain = link->pNext;
    return (VkLayerInstanceCreateInfo *)link;
}

static void destroy(Instance *instance, const VkAllocationCallbacks *given)
{
    warm_up_stop_all(instance);
    dispatch_unregister(instance);
    if (instance->handle)
        instance->next.DestroyInstance(instance->handle, given);
    physical_devices_free(instance);
    const VkAllocationCallbacks allocator = instance->allocator;
    host_free(&allocator, instance);
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *given,
                                VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerInstanceLink *beneath = link->u.pLayerInfo;
    PFN_vkGetInstanceProcAddr get = beneath->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = beneath->pNext;

    const VkAllocationCallbacks allocator = host_allocator(given, NULL);
    Instance *instance = host_allocate(&allocator, sizeof *instance, VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->allocator = allocator;
    instance->physical_devices_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    instance->messengers_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    instance->api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : VK_API_VERSION_1_0;
    instance->debug_utils = names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                          VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    instance->validation_misplaced = validation_is_misplaced(info, beneath);

    VkResult result = ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(info, given, handle);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        instance_dispatch_load(&instance->next, get, *handle, instance->api_version);
        settings_read(&instance->settings, info->pNext, complain_of_setting,
                      &(Creation){instance, info->pNext});
        result = dispatch_register(*handle, instance);
    }
    if (result != VK_SUCCESS)
        destroy(instance, given);
    return result;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *given)
{
    if (handle)
        destroy(instance_of(handle), given);
}

const Hook instance_hooks[] = {
    HOOK(vkCreateInstance, create_instance),
    HOOK(vkDestroyInstance, destroy_instance),
    {0},
};
