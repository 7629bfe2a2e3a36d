#include "layer/device/buffer_usage.h"

#include "layer/core/chain.h"

static uint64_t translate_usage(uint64_t usage)
{
    const uint64_t ray_tracing = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                                 VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    if (!(usage & ray_tracing))
        return usage;
    return (usage & ~ray_tracing) | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
           VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
}

bool buffer_usage_translate(Arena *arena, void *head, VkBufferUsageFlags *usage)
{
    uint64_t app_usage = *usage;
    *usage = (VkBufferUsageFlags)translate_usage(app_usage);
    const VkBufferUsageFlags2CreateInfoKHR *usage2 =
        chain_find(head, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    if (usage2) {
        app_usage = usage2->usage;
        VkBufferUsageFlags2CreateInfoKHR *edited =
            translate_usage(app_usage) != app_usage ? chain_edit(arena, head, usage2->sType) : NULL;
        if (edited)
            edited->usage = translate_usage(app_usage);
    }
    return app_usage & VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR;
}

static VkExternalMemoryProperties external_properties(const PhysicalDevice *physical,
                                                      VkBufferCreateFlags flags, uint64_t usage,
                                                      uint32_t handle_type)
{
    const VkBufferUsageFlags2CreateInfoKHR usage2 = {VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
                                                     NULL, usage};
    const VkPhysicalDeviceExternalBufferInfo info = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
        .pNext = usage > INT32_MAX ? &usage2 : NULL,
        .flags = flags,
        .usage = (VkBufferUsageFlags)usage,
        .handleType = (VkExternalMemoryHandleTypeFlagBits)handle_type,
    };
    VkExternalBufferProperties properties = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    physical->instance->next.GetPhysicalDeviceExternalBufferProperties(physical->handle, &info, &properties);
    return properties.externalMemoryProperties;
}

static bool address_limits_sharing(const PhysicalDevice *physical, const VkBufferCreateInfo *info,
                                   uint64_t usage)
{
    const VkExternalMemoryBufferCreateInfo *external =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
    for (uint32_t rest = external ? external->handleTypes : 0; rest; rest &= rest - 1) {
        const uint32_t type = rest & ~(rest - 1);
        const VkExternalMemoryProperties without = external_properties(physical, info->flags, usage, type);
        const VkExternalMemoryProperties with = external_properties(
            physical, info->flags, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, type);
        if (with.externalMemoryFeatures != without.externalMemoryFeatures ||
            without.compatibleHandleTypes & external->handleTypes & ~with.compatibleHandleTypes)
            return true;
    }
    return false;
}

bool buffer_usage_add_address(Arena *arena, const PhysicalDevice *physical, VkBufferCreateInfo *info)
{
    VkBufferUsageFlags2CreateInfoKHR *usage2 =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    if (address_limits_sharing(physical, info, usage2 ? usage2->usage : info->usage))
        return false;
    if (usage2)
        usage2->usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    else
        info->usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    return true;
}
