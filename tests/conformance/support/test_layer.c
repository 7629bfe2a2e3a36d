#include "out_of_memory_layer.h"

#include <vulkan/vk_layer.h>

PFN_vkGetDeviceProcAddr next_device_function;

static VkInstance instance;
static PFN_vkGetInstanceProcAddr next_instance_function;

/* The loader's two structs begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result =
        ((PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance"))(info, allocator, handle);
    instance = *handle;
    if (result == VK_SUCCESS)
        mock_load(next_instance_function, instance);
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    next_device_function = next->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = next->pNext;
    mock_note_device(info);
    if (oom_should_fail(VK_ERROR_OUT_OF_DEVICE_MEMORY))
        return oom.injected_error;
    return ((PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance, "vkCreateDevice"))(
        physical, info, allocator, handle);
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    RETURN_IF_NAMED(GetDeviceProcAddr)
    return oom_device_function(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name)
{
    RETURN_IF_NAMED(CreateInstance)
    RETURN_IF_NAMED(CreateDevice)
    RETURN_IF_NAMED(GetInstanceProcAddr)
    if (mock_instance_function(name))
        return mock_instance_function(name);
    return handle ? next_instance_function(handle, name) : NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    return VK_SUCCESS;
}
