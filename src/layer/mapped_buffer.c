#include "layer/mapped_buffer.h"

#include "layer/device.h"

static VkResult allocate_memory(const Device *device, VkMemoryPropertyFlags wish, MappedBuffer *buffer)
{
    const VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags wishes[] = {mappable | wish, mappable};
    VkPhysicalDeviceMemoryProperties types;
    device->instance->next.GetPhysicalDeviceMemoryProperties(device->physical->handle, &types);
    VkMemoryRequirements requirements;
    device->next.GetBufferMemoryRequirements(device->handle, buffer->handle, &requirements);

    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (size_t i = 0; i < COUNT_OF(wishes) && result == VK_ERROR_OUT_OF_DEVICE_MEMORY; i++) {
        uint32_t type = 0;
        while (type < types.memoryTypeCount &&
               !(requirements.memoryTypeBits >> type & 1 &&
                 (types.memoryTypes[type].propertyFlags & wishes[i]) == wishes[i]))
            type++;
        if (type == types.memoryTypeCount)
            continue;
        const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                                 .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, requirements.size,
                                           type};
        VkDeviceMemory memory;
        result =
            device->next.AllocateMemory(device->handle, &info, host_callbacks(&device->allocator), &memory);
        if (result == VK_SUCCESS)
            buffer->memory = memory;
    }
    return result;
}

VkResult mapped_buffer_create(const Device *device, VkDeviceSize size, VkMemoryPropertyFlags wish,
                              MappedBuffer *buffer)
{
    *buffer = (MappedBuffer){0};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode =
            device->queue_family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = device->queue_family_count,
        .pQueueFamilyIndices = device->queue_families,
    };
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
    VkResult result =
        device->next.CreateBuffer(device->handle, &info, host_callbacks(&device->allocator), &address.buffer);
    if (result == VK_SUCCESS) {
        buffer->handle = address.buffer;
        result = allocate_memory(device, wish, buffer);
    }
    if (result == VK_SUCCESS)
        result = device->next.BindBufferMemory(device->handle, buffer->handle, buffer->memory, 0);
    if (result == VK_SUCCESS)
        result = device->next.MapMemory(device->handle, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->host);
    if (result != VK_SUCCESS) {
        mapped_buffer_destroy(device, buffer);
        return result;
    }
    buffer->address = device->next.GetBufferDeviceAddress(device->handle, &address);
    return VK_SUCCESS;
}

void mapped_buffer_destroy(const Device *device, const MappedBuffer *buffer)
{
    device->next.DestroyBuffer(device->handle, buffer->handle, host_callbacks(&device->allocator));
    device->next.FreeMemory(device->handle, buffer->memory, host_callbacks(&device->allocator));
}
