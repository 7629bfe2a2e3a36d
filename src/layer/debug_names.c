/* Names and tags on the handles that we made stop here: the driver would take those handles for its own. */
#include "layer/device.h"

static VkResult set_name(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    Device *device = device_of(handle);
    if (device_owns(device, info->objectType, info->objectHandle))
        return VK_SUCCESS;
    return device->instance->next.SetDebugUtilsObjectNameEXT(handle, info);
}

static VkResult set_tag(VkDevice handle, const VkDebugUtilsObjectTagInfoEXT *info)
{
    Device *device = device_of(handle);
    if (device_owns(device, info->objectType, info->objectHandle))
        return VK_SUCCESS;
    return device->instance->next.SetDebugUtilsObjectTagEXT(handle, info);
}

/* The loader fetches these through the instance, so they see every device, even one that we leave alone. */
const Hook debug_utils_hooks[] = {
    HOOK(vkSetDebugUtilsObjectNameEXT, set_name),
    HOOK(vkSetDebugUtilsObjectTagEXT, set_tag),
    {0},
};

/* The two enumerations of object types agree on ours. */
static VkResult set_marker_name(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
    Device *device = device_of(handle);
    if (device_owns(device, (VkObjectType)info->objectType, info->object))
        return VK_SUCCESS;
    return device->next.DebugMarkerSetObjectName(handle, info);
}

static VkResult set_marker_tag(VkDevice handle, const VkDebugMarkerObjectTagInfoEXT *info)
{
    Device *device = device_of(handle);
    if (device_owns(device, (VkObjectType)info->objectType, info->object))
        return VK_SUCCESS;
    return device->next.DebugMarkerSetObjectTag(handle, info);
}

const Hook debug_marker_hooks[] = {
    HOOK(vkDebugMarkerSetObjectNameEXT, set_marker_name),
    HOOK(vkDebugMarkerSetObjectTagEXT, set_marker_tag),
    {0},
};
