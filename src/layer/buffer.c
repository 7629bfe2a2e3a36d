#include "layer/buffer.h"

#include <utlist.h>

/* A buffer that may hold structures. We keep no record of the others. */
typedef struct Buffer {
    HandleEntry entry;
    VkDeviceAddress address; /* 0 until it has memory */
    Structure *waiting;
} Buffer;

static uint64_t translate_usage(uint64_t usage)
{
    const uint64_t ours = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                          VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                          VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    if (!(usage & ours))
        return usage;
    return (usage & ~ours) | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
}

bool buffer_usage_translate(Arena *arena, void *head, VkBufferUsageFlags *usage)
{
    uint64_t asked = *usage;
    *usage = (VkBufferUsageFlags)translate_usage(asked);
    const VkBufferUsageFlags2CreateInfoKHR *wide =
        chain_find(head, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    if (wide) {
        asked = wide->usage;
        VkBufferUsageFlags2CreateInfoKHR *edited =
            translate_usage(asked) != asked ? chain_edit(arena, head, wide->sType) : NULL;
        if (edited)
            edited->usage = translate_usage(asked);
    }
    return asked & VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR;
}

static Buffer *buffer_of(Device *device, VkBuffer handle)
{
    return handle_table_find(&device->buffers, (uint64_t)handle);
}

bool buffer_place(Device *device, VkBuffer handle, Structure *structure)
{
    Buffer *buffer = buffer_of(device, handle);
    if (!buffer)
        return false;
    pthread_mutex_lock(&device->lock);
    if (buffer->address) {
        structure_settle(structure, buffer->address);
    } else {
        structure->awaited = buffer;
        DL_APPEND(buffer->waiting, structure);
    }
    pthread_mutex_unlock(&device->lock);
    return true;
}

void buffer_forget(Device *device, Structure *structure)
{
    pthread_mutex_lock(&device->lock);
    if (structure->awaited)
        DL_DELETE(structure->awaited->waiting, structure);
    pthread_mutex_unlock(&device->lock);
}

/* Ends the wait of the buffer's structures. The address is 0 if the buffer is being destroyed. */
static void set_address(Device *device, Buffer *buffer, VkDeviceAddress address)
{
    pthread_mutex_lock(&device->lock);
    buffer->address = address;
    for (Structure *structure = buffer->waiting; structure; structure = structure->next) {
        structure->awaited = NULL;
        if (address)
            structure_settle(structure, address);
    }
    buffer->waiting = NULL;
    pthread_mutex_unlock(&device->lock);
}

static void read_address(Device *device, VkBuffer handle)
{
    Buffer *buffer = buffer_of(device, handle);
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = handle};
    if (buffer)
        set_address(device, buffer, device->next.GetBufferDeviceAddress(device->handle, &info));
}

static VkResult create_buffer(VkDevice device_handle, const VkBufferCreateInfo *asked,
                              const VkAllocationCallbacks *allocator, VkBuffer *handle)
{
    Device *device = device_of(device_handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkBufferCreateInfo info = *asked;
    bool for_structures = buffer_usage_translate(&arena, &info, &info.usage);
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateBuffer(device_handle, &info, allocator, handle);
    arena_end(&arena);
    if (result != VK_SUCCESS || !for_structures)
        return result;

    Buffer *buffer = device_new_object(device, allocator, sizeof *buffer);
    if (!buffer || handle_table_add(&device->buffers, (uint64_t)*handle, &buffer->entry) != VK_SUCCESS) {
        device_free_object(device, allocator, buffer);
        device->next.DestroyBuffer(device_handle, *handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT)
        read_address(device, *handle);
    return VK_SUCCESS;
}

static void destroy_buffer(VkDevice device_handle, VkBuffer handle, const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    Buffer *buffer = handle_table_take(&device->buffers, (uint64_t)handle);
    if (buffer) {
        set_address(device, buffer, 0);
        device_free_object(device, allocator, buffer);
    }
    device->next.DestroyBuffer(device_handle, handle, allocator);
}

/* A structure's address is its buffer's plus its offset, and must be a multiple of 256. */
static void align_for_structures(VkMemoryRequirements *requirements)
{
    if (requirements->alignment < COPPICE_STRUCTURE_ALIGNMENT)
        requirements->alignment = COPPICE_STRUCTURE_ALIGNMENT;
}

static void get_requirements(VkDevice device_handle, VkBuffer handle, VkMemoryRequirements *requirements)
{
    Device *device = device_of(device_handle);
    device->next.GetBufferMemoryRequirements(device_handle, handle, requirements);
    if (buffer_of(device, handle))
        align_for_structures(requirements);
}

static void get_requirements2(VkDevice device_handle, const VkBufferMemoryRequirementsInfo2 *info,
                              VkMemoryRequirements2 *requirements)
{
    Device *device = device_of(device_handle);
    device->next.GetBufferMemoryRequirements2(device_handle, info, requirements);
    if (buffer_of(device, info->buffer))
        align_for_structures(&requirements->memoryRequirements);
}

static void get_requirements_in_advance(VkDevice device_handle, const VkDeviceBufferMemoryRequirements *asked,
                                        VkMemoryRequirements2 *requirements)
{
    Device *device = device_of(device_handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkBufferCreateInfo buffer = *asked->pCreateInfo;
    bool for_structures = buffer_usage_translate(&arena, &buffer, &buffer.usage);
    const VkDeviceBufferMemoryRequirements info = {asked->sType, asked->pNext, &buffer};
    device->next.GetDeviceBufferMemoryRequirements(device_handle, &info, requirements);
    arena_end(&arena);
    if (for_structures)
        align_for_structures(&requirements->memoryRequirements);
}

static VkResult bind_memory(VkDevice device_handle, VkBuffer handle, VkDeviceMemory memory,
                            VkDeviceSize offset)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.BindBufferMemory(device_handle, handle, memory, offset);
    if (result == VK_SUCCESS)
        read_address(device, handle);
    return result;
}

static VkResult bind_memory2(VkDevice device_handle, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.BindBufferMemory2(device_handle, count, infos);
    for (uint32_t i = 0; i < count; i++) {
        VkResult own_result = result;
        const VkBindMemoryStatusKHR *status =
            chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_BIND_MEMORY_STATUS_KHR);
        if (status)
            own_result = *status->pResult;
        if (own_result == VK_SUCCESS)
            read_address(device, infos[i].buffer);
    }
    return result;
}

/* Any memory may come to back a structure, which needs an address that the application never asked for. */
static VkResult allocate_memory(VkDevice device_handle, const VkMemoryAllocateInfo *asked,
                                const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    Device *device = device_of(device_handle);
    const VkMemoryDedicatedAllocateInfo *dedicated =
        chain_find(asked->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    const VkMemoryAllocateFlagsInfo *given =
        chain_find(asked->pNext, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    if ((dedicated && dedicated->image) || (given && given->flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT))
        return device->next.AllocateMemory(device_handle, asked, allocator, memory);

    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkMemoryAllocateInfo info = *asked;
    VkMemoryAllocateFlagsInfo *flags =
        chain_edit_or_add(&arena, &info, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO);
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (flags) {
        flags->flags |= VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
        result = device->next.AllocateMemory(device_handle, &info, allocator, memory);
    }
    arena_end(&arena);
    return result;
}

const Hook buffer_hooks[] = {
    HOOK(vkCreateBuffer, create_buffer),
    HOOK(vkDestroyBuffer, destroy_buffer),
    HOOK(vkGetBufferMemoryRequirements, get_requirements),
    HOOK(vkGetBufferMemoryRequirements2, get_requirements2),
    HOOK(vkGetDeviceBufferMemoryRequirements, get_requirements_in_advance),
    HOOK(vkBindBufferMemory, bind_memory),
    HOOK(vkBindBufferMemory2, bind_memory2),
    HOOK(vkAllocateMemory, allocate_memory),
    {0},
};
