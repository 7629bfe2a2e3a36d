#include "layer/device/physical_device.h"

#include <string.h>

bool driver_has_extension(const PhysicalDevice *physical, const char *name)
{
    for (uint32_t i = 0; i < physical->extension_count; i++)
        if (strcmp(physical->extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

void physical_device_query_features(const PhysicalDevice *physical, void *features)
{
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = features};
    physical->instance->next.GetPhysicalDeviceFeatures2(physical->handle, &all);
}
