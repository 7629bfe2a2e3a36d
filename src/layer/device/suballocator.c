#include "layer/device/suballocator.h"

#include <string.h>

enum {
    /* 16 bytes: one query, and more than an address. */
    MIN_SIZE_LOG2 = 4,
    /* Trades unused memory against calls of vkAllocateMemory. Not tuned. */
    BLOCK_SIZE = 256 * 1024,
};

typedef struct Block {
    struct Block *next;
    AccelMappedBuffer buffer;
    VkDeviceSize size, used;
} Block;

/* Ranges are powers of two, taken in turn from the newest block. A freed one is reused for its size. */
typedef struct Suballocator {
    OsMutex lock;
    Block *blocks;
    Suballocation *created;
    Suballocation *free[64]; /* by size_log2 */
} Suballocator;

VkResult suballocator_init(Device *device)
{
    device->suballocator = device_allocate(device, sizeof(Suballocator));
    if (!device->suballocator)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->suballocator->lock = (OsMutex)OS_MUTEX_INIT;
    return VK_SUCCESS;
}

void suballocator_finish(Device *device)
{
    Suballocator *heap = device->suballocator;
    if (!heap)
        return;
    for (Suballocation *range = heap->created, *next; range; range = next) {
        next = range->next_created;
        device_free(device, range);
    }
    for (Block *block = heap->blocks, *next; block; block = next) {
        next = block->next;
        accel_mapped_buffer_destroy(device->library, &block->buffer);
        device_free(device, block);
    }
    device_free(device, heap);
}

static VkResult add_block(Device *device, VkDeviceSize size)
{
    Block *block = device_allocate(device, sizeof *block);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    /* Every ray query starts by reading its TLAS's address from here, so device-local memory is preferred. */
    VkResult result =
        device_create_mapped_buffer(device, size, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &block->buffer);
    if (result != VK_SUCCESS) {
        device_free(device, block);
        return result;
    }
    block->size = size;
    block->next = device->suballocator->blocks;
    device->suballocator->blocks = block;
    return VK_SUCCESS;
}

/* Fills the empty free list of this size with one range. */
static VkResult add_free_range(Device *device, unsigned size_log2)
{
    Suballocator *heap = device->suballocator;
    VkDeviceSize size = (VkDeviceSize)1 << size_log2;
    if (!heap->blocks || heap->blocks->size - heap->blocks->used < size) {
        VkResult result = add_block(device, size > BLOCK_SIZE ? size : BLOCK_SIZE);
        if (result != VK_SUCCESS)
            return result;
    }
    Suballocation *range = device_allocate(device, sizeof *range);
    if (!range)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    Block *block = heap->blocks;
    *range = (Suballocation){
        .buffer = block->buffer.handle,
        .offset = block->used,
        .address = block->buffer.address + block->used,
        .mapped = (char *)block->buffer.host + block->used,
        .size_log2 = size_log2,
        .next_created = heap->created,
    };
    block->used += size;
    heap->created = heap->free[size_log2] = range;
    return VK_SUCCESS;
}

VkResult suballocate(Device *device, VkDeviceSize size, Suballocation **range)
{
    VkDeviceSize alignment = device->physical->properties.limits.minStorageBufferOffsetAlignment;
    unsigned size_log2 = MIN_SIZE_LOG2;
    while ((VkDeviceSize)1 << size_log2 < (size > alignment ? size : alignment))
        size_log2++;

    os_mutex_lock(&device->suballocator->lock);
    VkResult result = device->suballocator->free[size_log2] ? VK_SUCCESS : add_free_range(device, size_log2);
    if (result == VK_SUCCESS) {
        *range = device->suballocator->free[size_log2];
        device->suballocator->free[size_log2] = (*range)->next_free;
        memset((*range)->mapped, 0, (size_t)size);
    }
    os_mutex_unlock(&device->suballocator->lock);
    return result;
}

void suballocation_free(Device *device, Suballocation *range)
{
    if (!range)
        return;
    os_mutex_lock(&device->suballocator->lock);
    range->next_free = device->suballocator->free[range->size_log2];
    device->suballocator->free[range->size_log2] = range;
    os_mutex_unlock(&device->suballocator->lock);
}
