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
