#include "accel/mapped_buffer.h"

#include "accel/runtime.h"

enum {
    /* An arbitrary bound. Later families do not share the buffer. */
    MAX_QUEUE_FAMILIES = 32
};

static VkResult create_buffer(const CoppiceDevice *device, const AccelMappedBufferInfo *info,
                              AccelMappedBuffer *buffer)
{
    uint32_t all_families[MAX_QUEUE_FAMILIES], family_count = info->queue_family_count;
    if (!family_count)
        for (; family_count < device->properties.queue_family_count && family_count < MAX_QUEUE_FAMILIES;
             family_count++)
            all_families[family_count] = family_count;
    const VkBufferCreateInfo create_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = info->size,
        .usage = info->usage | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode = family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = family_count,
        .pQueueFamilyIndices = info->queue_family_count ? info->queue_families : all_families,
    };
    VkBuffer handle;
    const VkResult result =
        device->vk.CreateBuffer(device->info.device, &create_info, device->info.allocator, &handle);
    if (result == VK_SUCCESS)
        buffer->handle = handle;
    return result;
}

/* Memory of AMD's device-coherent types needs a feature that the application may not have enabled. */
static bool is_mappable(const VkMemoryType *type)
{
    const VkMemoryPropertyFlags required =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    return (type->propertyFlags & (required | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD)) == required;
}

/* A host-visible heap of device-local memory is often small, so a failure moves on to the next type. */
static VkResult allocate_memory(const CoppiceDevice *device, VkMemoryPropertyFlags preferred,
                                AccelMappedBuffer *buffer)
{
    const VkPhysicalDeviceMemoryProperties *types = &device->properties.memory;
    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->info.device, buffer->handle, &requirements);
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < types->memoryTypeCount; i++) {
            const VkMemoryType *type = &types->memoryTypes[i];
            const bool is_preferred = (type->propertyFlags & preferred) == preferred;
            if (is_preferred != (pass == 0) || !is_mappable(type) ||
                !(requirements.memoryTypeBits & (1u << i)) ||
                types->memoryHeaps[type->heapIndex].size < requirements.size)
                continue;
            const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                               requirements.size, i};
            VkDeviceMemory memory;
            result = device->vk.AllocateMemory(device->info.device, &info, device->info.allocator, &memory);
            if (result == VK_SUCCESS) {
                buffer->memory = memory;
                return result;
            }
        }
    }
    return result;
}

VkResult accel_mapped_buffer_create(const CoppiceDevice *device, const AccelMappedBufferInfo *info,
                                    AccelMappedBuffer *buffer)
{
    const AccelFunctions *vk = &device->vk;
    *buffer = (AccelMappedBuffer){0};
    const char *last_call = "vkCreateBuffer";
    VkResult result = create_buffer(device, info, buffer);
    if (result == VK_SUCCESS) {
        last_call = "vkAllocateMemory";
        result = allocate_memory(device, info->preferred_memory, buffer);
    }
    if (result == VK_SUCCESS) {
        last_call = "vkBindBufferMemory";
        result = vk->BindBufferMemory(device->info.device, buffer->handle, buffer->memory, 0);
    }
    if (result == VK_SUCCESS) {
        last_call = "vkMapMemory";
        result = vk->MapMemory(device->info.device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->host);
    }
    if (result != VK_SUCCESS) {
        accel_mapped_buffer_destroy(device, buffer);
        *buffer = (AccelMappedBuffer){0};
        return info->log_failure ? accel_check(device, last_call, result) : result;
    }
    const VkBufferDeviceAddressInfo address_info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                                    buffer->handle};
    buffer->address = vk->GetBufferDeviceAddress(device->info.device, &address_info);
    return VK_SUCCESS;
}

void accel_mapped_buffer_destroy(const CoppiceDevice *device, const AccelMappedBuffer *buffer)
{
    if (!buffer->handle)
        return;
    device->vk.DestroyBuffer(device->info.device, buffer->handle, device->info.allocator);
    device->vk.FreeMemory(device->info.device, buffer->memory, device->info.allocator);
}
