/* Creates and destroys a VkInstance, and what the folders below keep for it. */
#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/core/loader_link.h"
#include "layer/core/log.h"
#include "layer/core/names.h"
#include "layer/debugging/validation_order.h"
#include "layer/device/takeover.h"
#include "layer/device/warm_up.h"

typedef struct SettingsErrorContext {
    Instance *instance;
    const void *chain;
} SettingsErrorContext;

/* The only messengers so far are those in the chain of vkCreateInstance. */
static void report_settings_error(void *user, const char *line)
{
    const SettingsErrorContext *context = user;
    instance_log(context->instance, COPPICE_LOG_ERROR, "%s", line);
    const VkStructureType type = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT;
    for (const VkDebugUtilsMessengerCreateInfoEXT *messenger = chain_find(context->chain, type); messenger;
         messenger = chain_find(messenger->pNext, type))
        log_to_messenger(messenger, COPPICE_LOG_ERROR, line);
}

static void destroy(Instance *instance, const VkAllocationCallbacks *callbacks)
{
    warm_up_stop_all(instance);
    registry_remove(instance);
    if (instance->handle)
        instance->next.DestroyInstance(instance->handle, callbacks);
    physical_devices_free(instance);
    const VkAllocationCallbacks allocator = instance->allocator;
    host_free(&allocator, instance);
}

/* We need Vulkan 1.1, but VK_NV_ray_tracing does not: a program of 1.0 can use it if its instance has
 * VK_KHR_get_physical_device_properties2. For such a one, we ask the layers below for 1.1. */
static VkApplicationInfo application_for_next_layer(const VkInstanceCreateInfo *info)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    if (info->pApplicationInfo)
        application = *info->pApplicationInfo;
    if (application.apiVersion < VK_API_VERSION_1_1 &&
        names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                      VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME))
        application.apiVersion = VK_API_VERSION_1_1;
    return application;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *callbacks,
                                                      VkInstance *handle)
{
    const VkLayerInstanceLink *next = loader_link_take_instance(info->pNext);
    if (!next)
        return VK_ERROR_INITIALIZATION_FAILED;
    PFN_vkGetInstanceProcAddr get = next->pfnNextGetInstanceProcAddr;

    const VkAllocationCallbacks allocator = host_allocator(callbacks, NULL);
    Instance *instance = host_allocate(&allocator, sizeof *instance, VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->allocator = allocator;
    instance->next_physical_device_proc_addr = next->pfnNextGetPhysicalDeviceProcAddr;
    instance->physical_devices_lock = (OsMutex)OS_MUTEX_INIT;
    instance->messengers_lock = (OsMutex)OS_MUTEX_INIT;
    instance->debug_utils = names_include(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                          VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    instance->validation_misplaced = validation_is_misplaced(info, next);

    const VkApplicationInfo application = application_for_next_layer(info);
    instance->api_version = application.apiVersion ? application.apiVersion : VK_API_VERSION_1_0;
    VkInstanceCreateInfo next_info = *info;
    if (application.apiVersion)
        next_info.pApplicationInfo = &application;
    VkResult result = ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(&next_info, callbacks, handle);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        instance_dispatch_load(&instance->next, get, *handle, instance->api_version);
        settings_read(&instance->settings, info->pNext, report_settings_error,
                      &(SettingsErrorContext){instance, info->pNext});
        result = registry_add(*handle, instance);
    }
    if (result != VK_SUCCESS)
        destroy(instance, callbacks);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks *callbacks)
{
    if (handle)
        destroy(instance_of(handle), callbacks);
}

const Hook instance_hooks[] = {
    HOOK(vkCreateInstance, create_instance),
    HOOK(vkDestroyInstance, destroy_instance),
    {0},
};
