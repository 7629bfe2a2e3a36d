/* VK_EXT_tooling_info: the layer lists itself on a device that it takes over. */
#include "layer/core/hook.h"
#include "layer/core/names.h"
#include "layer/device/takeover.h"

/* We come first, being nearer to the application than the other tools. */
static VKAPI_ATTR VkResult VKAPI_CALL get_tool_properties(VkPhysicalDevice handle, uint32_t *count,
                                                          VkPhysicalDeviceToolProperties *tools)
{
    const PhysicalDevice *physical = physical_device_of(handle);
    if (!physical)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const InstanceDispatch *next = &physical->instance->next;
    PFN_vkGetPhysicalDeviceToolProperties get = physical->api_version >= VK_API_VERSION_1_3
                                                    ? next->GetPhysicalDeviceToolProperties
                                                    : next->GetPhysicalDeviceToolPropertiesEXT;
    if (!physical->taken_over)
        return get(handle, count, tools);
    if (tools && !*count)
        return VK_INCOMPLETE;
    if (tools) {
        *tools = (VkPhysicalDeviceToolProperties){
            .sType = tools->sType,
            .pNext = tools->pNext,
            .name = "Coppice",
            .version = COPPICE_VERSION,
            .purposes = VK_TOOL_PURPOSE_ADDITIONAL_FEATURES_BIT | VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT,
            .description =
                "Acceleration structures, ray queries and ray tracing pipelines by compute shaders",
            .layer = LAYER_NAME,
        };
    }
    uint32_t others = 0;
    VkResult result = get(handle, &others, NULL);
    if (tools && result == VK_SUCCESS && others) {
        others = *count - 1;
        result = others ? get(handle, &others, tools + 1) : VK_INCOMPLETE;
    }
    *count = others + 1;
    return result;
}

const Hook tool_properties_hooks[] = {
    HOOK(vkGetPhysicalDeviceToolProperties, get_tool_properties),
    {0},
};
