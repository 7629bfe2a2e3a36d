#include "layer/objects/buffer.h"

#include "layer/core/chain.h"
#include "layer/core/handle_table.h"
#include "layer/core/hook.h"
#include "layer/device/buffer_usage.h"

#include <string.h>
#include <utlist.h>

/* A buffer that may hold acceleration structures, or one that VK_NV_ray_tracing cannot read. We keep no
 * record of the others. */
typedef struct Buffer {
    HandleEntry entry;
    bool lacks_address_usage;
    VkDeviceAddress address; /* 0 until it is bound */
    BufferRange *pending_ranges;
} Buffer;

typedef struct Buffers {
    HandleTable table;
    OsMutex lock; /* guards each buffer's address and pending ranges */
} Buffers;

VkResult buffers_init(Device *device)
{
    device->buffers = device_allocate(device, sizeof(Buffers));
    if (!device->buffers)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    handle_table_init(&device->buffers->table, &device->allocator);
    device->buffers->lock = (OsMutex)OS_MUTEX_INIT;
    return VK_SUCCESS;
}

void buffers_finish(Device *device)
{
    device_free(device, device->buffers);
}

void buffer_range_set_address(BufferRange *range, VkDeviceAddress buffer_address)
{
    range->address = buffer_address + range->offset;
    if (range->address_copy)
        memcpy(range->address_copy, &range->address, sizeof range->address);
}

/* NULL unless it may hold acceleration structures. */
static Buffer *buffer_of(Device *device, VkBuffer handle)
{
    Buffer *buffer = handle_table_find(&device->buffers->table, (uint64_t)handle);
    return buffer && !buffer->lacks_address_usage ? buffer : NULL;
}

static VkDeviceAddress driver_address_of(const Device *device, VkBuffer handle)
{
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = handle};
    return device->next.GetBufferDeviceAddress(device->handle, &info);
}

VkDeviceAddress buffer_address_of(Device *device, VkBuffer handle)
{
    const Buffer *buffer = handle_table_find(&device->buffers->table, (uint64_t)handle);
    return buffer && buffer->lacks_address_usage ? 0 : driver_address_of(device, handle);
}

bool buffer_attach_range(Device *device, VkBuffer handle, BufferRange *range)
{
    Buffer *buffer = buffer_of(device, handle);
    if (!buffer)
        return false;
    os_mutex_lock(&device->buffers->lock);
    if (buffer->address) {
        buffer_range_set_address(range, buffer->address);
    } else {
        range->unbound_buffer = buffer;
        DL_APPEND(buffer->pending_ranges, range);
    }
    os_mutex_unlock(&device->buffers->lock);
    return true;
}

void buffer_detach_range(Device *device, BufferRange *range)
{
    os_mutex_lock(&device->buffers->lock);
    if (range->unbound_buffer)
        DL_DELETE(range->unbound_buffer->pending_ranges, range);
    os_mutex_unlock(&device->buffers->lock);
}

/* Resolves the pending ranges. The address is 0 if the buffer is being destroyed. */
static void set_buffer_address(Device *device, Buffer *buffer, VkDeviceAddress address)
{
    os_mutex_lock(&device->buffers->lock);
    buffer->address = address;
    for (BufferRange *range = buffer->pending_ranges; range; range = range->next) {
        range->unbound_buffer = NULL;
        if (address)
            buffer_range_set_address(range, address);
    }
    buffer->pending_ranges = NULL;
    os_mutex_unlock(&device->buffers->lock);
}

static void query_buffer_address(Device *device, VkBuffer handle)
{
    Buffer *buffer = buffer_of(device, handle);
    if (buffer)
        set_buffer_address(device, buffer, driver_address_of(device, handle));
}

static VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice device_handle,
                                                    const VkBufferCreateInfo *app_info,
                                                    const VkAllocationCallbacks *allocator, VkBuffer *handle)
{
    Device *device = device_of(device_handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkBufferCreateInfo info = *app_info;
    bool holds_accel_structs = buffer_usage_translate(&arena, &info, &info.usage);
    const bool lacks_address_usage =
        device_has_nv_ray_tracing(device) && !buffer_usage_add_address(&arena, device->physical, &info);
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateBuffer(device_handle, &info, allocator, handle);
    arena_end(&arena);
    if (result != VK_SUCCESS || !(holds_accel_structs || lacks_address_usage))
        return result;

    Buffer *buffer = device_allocate_object(device, allocator, sizeof *buffer);
    if (!buffer ||
        handle_table_add(&device->buffers->table, (uint64_t)*handle, &buffer->entry) != VK_SUCCESS) {
        device_free_object(device, allocator, buffer);
        device->next.DestroyBuffer(device_handle, *handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    buffer->lacks_address_usage = lacks_address_usage;
    if (info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT)
        query_buffer_address(device, *handle);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_buffer(VkDevice device_handle, VkBuffer handle,
                                                 const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    Buffer *buffer = handle_table_take(&device->buffers->table, (uint64_t)handle);
    if (buffer) {
        set_buffer_address(device, buffer, 0);
        device_free_object(device, allocator, buffer);
    }
    device->next.DestroyBuffer(device_handle, handle, allocator);
}

void align_for_accel_structs(VkMemoryRequirements *requirements)
{
    if (requirements->alignment < COPPICE_STRUCTURE_ALIGNMENT)
        requirements->alignment = COPPICE_STRUCTURE_ALIGNMENT;
}

static VKAPI_ATTR void VKAPI_CALL get_requirements(VkDevice device_handle, VkBuffer handle,
                                                   VkMemoryRequirements *requirements)
{
    Device *device = device_of(device_handle);
    device->next.GetBufferMemoryRequirements(device_handle, handle, requirements);
    if (buffer_of(device, handle))
        align_for_accel_structs(requirements);
}

static VKAPI_ATTR void VKAPI_CALL get_requirements2(VkDevice device_handle,
                                                    const VkBufferMemoryRequirementsInfo2 *info,
                                                    VkMemoryRequirements2 *requirements)
{
    Device *device = device_of(device_handle);
    device->next.GetBufferMemoryRequirements2(device_handle, info, requirements);
    if (buffer_of(device, info->buffer))
        align_for_accel_structs(&requirements->memoryRequirements);
}

static VKAPI_ATTR void VKAPI_CALL
get_requirements_from_create_info(VkDevice device_handle, const VkDeviceBufferMemoryRequirements *app_info,
                                  VkMemoryRequirements2 *requirements)
{
    Device *device = device_of(device_handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkBufferCreateInfo buffer = *app_info->pCreateInfo;
    bool holds_accel_structs = buffer_usage_translate(&arena, &buffer, &buffer.usage);
    if (device_has_nv_ray_tracing(device))
        buffer_usage_add_address(&arena, device->physical, &buffer);
    const VkDeviceBufferMemoryRequirements info = {app_info->sType, app_info->pNext, &buffer};
    device->next.GetDeviceBufferMemoryRequirements(device_handle, &info, requirements);
    arena_end(&arena);
    if (holds_accel_structs)
        align_for_accel_structs(&requirements->memoryRequirements);
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_memory(VkDevice device_handle, VkBuffer handle,
                                                  VkDeviceMemory memory, VkDeviceSize offset)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.BindBufferMemory(device_handle, handle, memory, offset);
    if (result == VK_SUCCESS)
        query_buffer_address(device, handle);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_memory2(VkDevice device_handle, uint32_t count,
                                                   const VkBindBufferMemoryInfo *infos)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.BindBufferMemory2(device_handle, count, infos);
    for (uint32_t i = 0; i < count; i++) {
        VkResult bind_result = result;
        const VkBindMemoryStatusKHR *status =
            chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_BIND_MEMORY_STATUS_KHR);
        if (status)
            bind_result = *status->pResult;
        if (bind_result == VK_SUCCESS)
            query_buffer_address(device, infos[i].buffer);
    }
    return result;
}

const Hook buffer_hooks[] = {
    HOOK(vkCreateBuffer, create_buffer),
    HOOK(vkDestroyBuffer, destroy_buffer),
    HOOK(vkGetBufferMemoryRequirements, get_requirements),
    HOOK(vkGetBufferMemoryRequirements2, get_requirements2),
    HOOK(vkGetDeviceBufferMemoryRequirements, get_requirements_from_create_info),
    HOOK(vkBindBufferMemory, bind_memory),
    HOOK(vkBindBufferMemory2, bind_memory2),
    {0},
};

static VKAPI_ATTR VkDeviceAddress VKAPI_CALL get_address(VkDevice device,
                                                         const VkBufferDeviceAddressInfo *info)
{
    return device_of(device)->next.GetBufferDeviceAddress(device, info);
}

const Hook ext_buffer_address_hooks[] = {
    HOOK(vkGetBufferDeviceAddressEXT, get_address),
    {0},
};
