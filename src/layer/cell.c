#include "layer/cell.h"

#include "layer/device.h"
#include "layer/mapped_buffer.h"

enum {
    LEAST_ORDER = 4,
    BLOCK_SIZE = 256 * 1024,
};

typedef struct CellBlock {
    struct CellBlock *next;
    MappedBuffer buffer;
    VkDeviceSize size, used;
} CellBlock;

static VkResult block_add(Device *device, VkDeviceSize size)
{
    CellBlock *block = host_allocate(&device->allocator, sizeof *block, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    /* Every ray query starts by reading a cell, so the device's own memory comes first. */
    VkResult result = mapped_buffer_create(device, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &block->buffer);
    if (result != VK_SUCCESS) {
        host_free(&device->allocator, block);
        return result;
    }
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
        .buffer = block->buffer.handle,
        .offset = block->used,
        .address = block->buffer.address + block->used,
        .mapped = (char *)block->buffer.host + block->used,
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
        mapped_buffer_destroy(device, &block->buffer);
        host_free(&device->allocator, block);
    }
}
