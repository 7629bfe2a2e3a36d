#include "layer/cell.h"

#include "layer/device.h"

enum {
    LEAST_ORDER = 4,
    BLOCK_SIZE = 256 * 1024,
};

typedef struct CellBlock {
    struct CellBlock *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *mapped;
    VkDeviceSize size, used;
} CellBlock;

static void block_destroy(Device *device, CellBlock *block)
{
    device->next.DestroyBuffer(device->handle, block->buffer, host_callbacks(&device->allocator));
    device->next.FreeMemory(device->handle, block->memory, host_callbacks(&device->allocator));
    host_free(&device->allocator, block);
}

/* Every ray query starts by reading a cell, so the device's own memory comes first. */
static VkResult block_allocate_memory(Device *device, CellBlock *block)
{
    const VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags wishes[] = {mappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, mappable};
    VkPhysicalDeviceMemoryProperties types;
    device->instance->next.GetPhysicalDeviceMemoryProperties(device->physical->handle, &types);
    VkMemoryRequirements requirements;
    device->next.GetBufferMemoryRequirements(device->handle, block->buffer, &requirements);

    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (size_t wish = 0; wish < COUNT_OF(wishes) && result == VK_ERROR_OUT_OF_DEVICE_MEMORY; wish++) {
        uint32_t type = 0;
        while (type < types.memoryTypeCount &&
               !(requirements.memoryTypeBits >> type & 1 &&
                 (types.memoryTypes[type].propertyFlags & wishes[wish]) == wishes[wish]))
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
            block->memory = memory;
    }
    return result;
}

static VkResult block_add(Device *device, VkDeviceSize size)
{
    CellBlock *block = host_allocate(&device->allocator, sizeof *block, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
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
        block->buffer = address.buffer;
        result = block_allocate_memory(device, block);
    }
    if (result == VK_SUCCESS)
        result = device->next.BindBufferMemory(device->handle, block->buffer, block->memory, 0);
    if (result == VK_SUCCESS)
        result = device->next.MapMemory(device->handle, block->memory, 0, VK_WHOLE_SIZE, 0, &block->mapped);
    if (result != VK_SUCCESS) {
        block_destroy(device, block);
        return result;
    }
    block->address = device->next.GetBufferDeviceAddress(device->handle, &address);
    block->size = size;
    block->next = device->cells.blocks;
    device->cells.blocks = block;
    return VK_SUCCESS;
}

/* Adds a cell to the free ones of this order. */
static VkResult cut(Device *device, unsigned order)
{
    CellHeap *heap = &device->cells;
    VkDeviceSize size = (VkDeviceSize)1 << order;
    if (!heap->blocks || heap->blocks->size - heap->blocks->used < size) {
        VkResult result = block_add(device, size > BLOCK_SIZE ? size : BLOCK_SIZE);
        if (result != VK_SUCCESS)
            return result;
    }
    Cell *cell = host_allocate(&device->allocator, sizeof *cell, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!cell)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    CellBlock *block = heap->blocks;
    *cell = (Cell){
        .buffer = block->buffer,
        .offset = block->used,
        .address = block->address + block->used,
        .mapped = (char *)block->mapped + block->used,
        .order = order,
        .next_made = heap->made,
    };
    block->used += size;
    heap->made = heap->free[order] = cell;
    return VK_SUCCESS;
}

VkResult cell_allocate(Device *device, VkDeviceSize size, Cell **cell)
{
    VkDeviceSize alignment = device->physical->properties.limits.minStorageBufferOffsetAlignment;
    unsigned order = LEAST_ORDER;
    while ((VkDeviceSize)1 << order < (size > alignment ? size : alignment))
        order++;

    pthread_mutex_lock(&device->lock);
    VkResult result = device->cells.free[order] ? VK_SUCCESS : cut(device, order);
    if (result == VK_SUCCESS) {
        *cell = device->cells.free[order];
        device->cells.free[order] = (*cell)->next_free;
        memset((*cell)->mapped, 0, size);
    }
    pthread_mutex_unlock(&device->lock);
    return result;
}

void cell_release(Device *device, Cell *cell)
{
    if (!cell)
        return;
    pthread_mutex_lock(&device->lock);
    cell->next_free = device->cells.free[cell->order];
    device->cells.free[cell->order] = cell;
    pthread_mutex_unlock(&device->lock);
}

void cells_finish(Device *device)
{
    for (Cell *cell = device->cells.made, *next; cell; cell = next) {
        next = cell->next_made;
        host_free(&device->allocator, cell);
    }
    for (CellBlock *block = device->cells.blocks, *next; block; block = next) {
        next = block->next;
        block_destroy(device, block);
    }
}
