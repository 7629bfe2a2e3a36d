/* Drops names and tags on the handles that the layer made: the driver would take them for its own. */
#include "layer/core/hook.h"
#include "layer/objects/layer_handle.h"

static VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    Device *device = device_of(handle);
    if (is_layer_handle(device, info->objectType, info->objectHandle))
        return VK_SUCCESS;
    return device->instance->next.SetDebugUtilsObjectNameEXT(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_tag(VkDevice handle, const VkDebugUtilsObjectTagInfoEXT *info)
{
    Device *device = device_of(handle);
    if (is_layer_handle(device, info->objectType, info->objectHandle))
        return VK_SUCCESS;
    return device->instance->next.SetDebugUtilsObjectTagEXT(handle, info);
}

/* The loader fetches these through the instance, so they see every device, taken over or not. */
const Hook debug_utils_hooks[] = {
    HOOK(vkSetDebugUtilsObjectNameEXT, set_name),
    HOOK(vkSetDebugUtilsObjectTagEXT, set_tag),
    {0},
};

/* VkDebugReportObjectTypeEXT and VkObjectType agree on the types of our handles. */
static VKAPI_ATTR VkResult VKAPI_CALL set_marker_name(VkDevice handle,
                                                      const VkDebugMarkerObjectNameInfoEXT *info)
{
    Device *device = device_of(handle);
    if (is_layer_handle(device, (VkObjectType)info->objectType, info->object))
        return VK_SUCCESS;
    return device->next.DebugMarkerSetObjectName(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL set_marker_tag(VkDevice handle,
                                                     const VkDebugMarkerObjectTagInfoEXT *info)
{
    Device *device = device_of(handle);
    if (is_layer_handle(device, (VkObjectType)info->objectType, info->object))
        return VK_SUCCESS;
    return device->next.DebugMarkerSetObjectTag(handle, info);
}

const Hook debug_marker_hooks[] = {
    HOOK(vkDebugMarkerSetObjectNameEXT, set_marker_name),
    HOOK(vkDebugMarkerSetObjectTagEXT, set_marker_tag),
    {0},
};
