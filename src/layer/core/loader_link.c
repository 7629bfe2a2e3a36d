#include "layer/core/loader_link.h"

#include "layer/core/chain.h"
#include "os/shared_library.h"

#include <string.h>

#define LIBRARY_NAME "VkLayer_coppice_ray_tracing."

/* By name, as the copy may be another installation's. */
static bool is_ours(PFN_vkGetInstanceProcAddr function)
{
    return strstr(os_shared_library_path((const void *)function), LIBRARY_NAME);
}

const VkLayerInstanceLink *loader_link_take_instance(const void *chain)
{
    VkLayerInstanceCreateInfo *info;
    while ((info = (void *)chain_find(chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)) &&
           info->function != VK_LAYER_LINK_INFO)
        chain = info->pNext;
    if (!info)
        return NULL;
    const VkLayerInstanceLink *next = info->u.pLayerInfo;
    for (VkLayerInstanceLink *link = info->u.pLayerInfo; link; link = link->pNext)
        while (link->pNext && is_ours(link->pfnNextGetInstanceProcAddr))
            *link = *link->pNext;
    if (next)
        info->u.pLayerInfo = next->pNext;
    return next;
}

const VkLayerDeviceLink *loader_link_take_device(const void *chain)
{
    VkLayerDeviceCreateInfo *info;
    while ((info = (void *)chain_find(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
           info->function != VK_LAYER_LINK_INFO)
        chain = info->pNext;
    if (!info)
        return NULL;
    const VkLayerDeviceLink *next = info->u.pLayerInfo;
    for (VkLayerDeviceLink *link = info->u.pLayerInfo; link; link = link->pNext)
        while (link->pNext && is_ours(link->pfnNextGetInstanceProcAddr))
            *link = *link->pNext;
    if (next)
        info->u.pLayerInfo = next->pNext;
    return next;
}
