#include "cli/client/buffer.h"

#include "cli/common/command.h"

#include <stdlib.h>
#include <string.h>

static uint32_t choose_memory_type(const struct gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device->handle, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    fail("%s: no memory type suits a buffer", gpu->physical_device->properties.deviceName);
}

static struct buffer create(const struct gpu *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                            VkMemoryPropertyFlags properties)
{
    struct buffer buffer = {.size = size};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size + ALIGNMENT,
        .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));

    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &requirements);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT ? &flags : NULL,
        .allocationSize = requirements.size,
        .memoryTypeIndex = choose_memory_type(gpu, requirements.memoryTypeBits, properties),
    };
    CHECK(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer.memory));
    CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    return buffer;
}

static struct buffer create_staging(const struct gpu *gpu, VkDeviceSize size, void **mapped)
{
    struct buffer staging =
        create(gpu, size, 0, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkMapMemory(gpu->device, staging.memory, 0, VK_WHOLE_SIZE, 0, mapped));
    return staging;
}

struct buffer buffer_create(const struct gpu *gpu, VkDeviceSize size)
{
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                               VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    if (gpu->uses_ray_pipelines)
        usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    struct buffer buffer = create(gpu, size, usage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);

    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = buffer.handle};
    VkDeviceAddress start = vkGetBufferDeviceAddress(gpu->device, &info);
    buffer.address = align_up(start);
    buffer.offset = buffer.address - start;
    return buffer;
}

struct buffer buffer_upload(const struct gpu *gpu, const void *data, VkDeviceSize size)
{
    struct buffer buffer = buffer_create(gpu, size);
    void *mapped;
    struct buffer staging = create_staging(gpu, size, &mapped);
    memcpy(mapped, data, (size_t)size);
    gpu_begin(gpu);
    vkCmdCopyBuffer(gpu->commands, staging.handle, buffer.handle, 1, &(VkBufferCopy){0, buffer.offset, size});
    gpu_finish(gpu);
    buffer_destroy(gpu, &staging);
    return buffer;
}

void buffer_destroy(const struct gpu *gpu, const struct buffer *buffer)
{
    vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}

void buffer_fill(const struct gpu *gpu, const struct buffer *buffer, uint32_t word)
{
    gpu_begin(gpu);
    vkCmdFillBuffer(gpu->commands, buffer->handle, buffer->offset, buffer->size, word);
    gpu_finish(gpu);
}

void buffer_download(const struct gpu *gpu, const struct buffer *buffer, const uint32_t *indices,
                     uint32_t count, VkDeviceSize size, void *elements)
{
    if (!indices) {
        size *= count;
        count = 1;
    }
    VkBufferCopy *regions = allocate(count, sizeof(*regions));
    for (uint32_t i = 0; i < count; i++)
        regions[i] = (VkBufferCopy){buffer->offset + (indices ? indices[i] * size : 0), i * size, size};

    void *mapped;
    struct buffer staging = create_staging(gpu, count * size, &mapped);
    gpu_begin(gpu);
    vkCmdCopyBuffer(gpu->commands, buffer->handle, staging.handle, count, regions);
    gpu_finish(gpu);
    memcpy(elements, mapped, (size_t)(count * size));
    buffer_destroy(gpu, &staging);
    free(regions);
}
