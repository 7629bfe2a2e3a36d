#include "layer/device/device.h"

bool device_has_ray_tracing(const Device *device)
{
    return device->enabled.ray_tracing;
}

bool device_has_ray_pipelines(const Device *device)
{
    return device->enabled.ray_pipelines;
}

bool device_has_nv_ray_tracing(const Device *device)
{
    return device->enabled.nv_ray_tracing;
}

bool device_emulates_ext_buffer_addresses(const Device *device)
{
    return device->enabled.ext_buffer_addresses;
}

bool device_has_address_commands(const Device *device)
{
    return device->enabled.ray_tracing && device->enabled.address_commands;
}

bool device_has_descriptor_buffers(const Device *device)
{
    return device->enabled.ray_tracing && device->enabled.descriptor_buffers;
}

bool device_has_descriptor_heaps(const Device *device)
{
    return device->enabled.ray_tracing && device->enabled.descriptor_heaps;
}

bool device_has_ray_pipelines_or_heaps(const Device *device)
{
    return device_has_ray_pipelines(device) || device_has_descriptor_heaps(device);
}

bool device_emulates_deferred_operations(const Device *device)
{
    return device->enabled.emulated_deferred_operations;
}

bool device_has_layer_handles(const Device *device)
{
    return device_has_ray_tracing(device) || device_emulates_deferred_operations(device);
}

void device_read_queue_families(Device *device, const VkDeviceCreateInfo *info)
{
    uint32_t count = 0;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical->handle, &count, NULL);
    count = count < MAX_QUEUE_FAMILIES ? count : MAX_QUEUE_FAMILIES;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical->handle, &count,
                                                                  device->family_properties);
    for (uint32_t family = 0; family < count; family++) {
        bool used = false;
        for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
            used |= info->pQueueCreateInfos[i].queueFamilyIndex == family;
        if (used)
            device->queue_families[device->queue_family_count++] = family;
    }
}

void *device_allocate(const Device *device, size_t size)
{
    return host_allocate(&device->allocator, size, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
}

void device_free(const Device *device, void *memory)
{
    host_free(&device->allocator, memory);
}

VkResult device_create_table(const Device *device, HandleTable **table)
{
    *table = device_allocate(device, sizeof **table);
    if (!*table)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    handle_table_init(*table, &device->allocator);
    return VK_SUCCESS;
}

void *device_allocate_object(const Device *device, const VkAllocationCallbacks *callbacks, size_t size)
{
    return host_allocate(callbacks ? callbacks : &device->allocator, size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

void device_free_object(const Device *device, const VkAllocationCallbacks *callbacks, void *object)
{
    host_free(callbacks ? callbacks : &device->allocator, object);
}

VkResult device_create_mapped_buffer(const Device *device, VkDeviceSize size,
                                     VkMemoryPropertyFlags preferred_memory, AccelMappedBuffer *buffer)
{
    const AccelMappedBufferInfo info = {
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .preferred_memory = preferred_memory,
        .queue_family_count = device->queue_family_count,
        .queue_families = device->queue_families,
    };
    return accel_mapped_buffer_create(device->library, &info, buffer);
}
