/* The entry points through which the loader finds the layer's hooks. */
#include "layer/debugging/capture.h"
#include "layer/device/device.h"
#include "layer/hook_lists.h"
#include "os/compiler.h"

#include <string.h>
#include <vulkan/vk_layer.h>

#define INSTANCE_ROW(list) list,
static const Hook *const instance_lists[] = {INSTANCE_HOOK_LISTS(INSTANCE_ROW)};

#define DEVICE_ROW(list, kind, applies) {list, kind, applies},
static const struct {
    const Hook *hooks;
    HookKind kind;
    bool (*applies)(const Device *device);
} device_lists[] = {DEVICE_HOOK_LISTS(DEVICE_ROW)};

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;
    if (strcmp(name, "vkDestroyDevice") == 0)
        return hook_find(device_hooks, name);

    const Device *device = device_of(handle);
    for (size_t i = 0; i < COUNT_OF(device_lists); i++) {
        PFN_vkVoidFunction hook =
            device_lists[i].applies(device) ? hook_find(device_lists[i].hooks, name) : NULL;
        if (hook)
            return device_lists[i].kind == HOOK_IMPLEMENTS || device->next.GetDeviceProcAddr(handle, name)
                       ? hook
                       : NULL;
    }
    return device->next.GetDeviceProcAddr(handle, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;

    PFN_vkVoidFunction hook = NULL;
    for (size_t i = 0; i < COUNT_OF(instance_lists) && !hook; i++)
        hook = hook_find(instance_lists[i], name);
    if (strcmp(name, "vkCreateInstance") == 0 || strcmp(name, "vkCreateDevice") == 0)
        return hook;
    const Instance *instance = handle ? instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next.GetInstanceProcAddr(handle, name) : NULL;
    return next && hook ? hook : next;
}

/* A loader asks this, not the above, for the functions of physical devices that are newer than itself. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_physical_device_proc_addr(VkInstance handle,
                                                                              const char *name)
{
    const Instance *instance = instance_of(handle);
    PFN_vkVoidFunction next = instance && instance->next_physical_device_proc_addr
                                  ? instance->next_physical_device_proc_addr(handle, name)
                                  : NULL;
    PFN_vkVoidFunction hook = hook_find(properties_hooks, name);
    return next && hook ? hook : next;
}

OS_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = get_physical_device_proc_addr;
    return VK_SUCCESS;
}
