/* Memory that both the host and the device write. A recorder fills blocks from the device's pool, and
 * returns them when it is reset. */
#include "accel/runtime.h"

enum {
    UPLOAD_ALIGNMENT = 64,
    /* This and POOL_SIZE are untuned. */
    MIN_BLOCK_SIZE = 256 << 10,
    /* The pool keeps this much at most. Up to it, sizes are powers of two, so that blocks fit again. */
    POOL_SIZE = 32 << 20,
};

void accel_destroy_blocks(const CoppiceDevice *device, AccelBlock *blocks)
{
    while (blocks) {
        AccelBlock *block = blocks;
        blocks = block->next;
        accel_mapped_buffer_destroy(device, &block->buffer);
        accel_free(device, block);
    }
}

VkResult accel_create_block(const CoppiceDevice *device, size_t size, AccelBlock **created)
{
    AccelBlock *block = accel_allocate(device, sizeof *block);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    block->size = size;
    /* Any queue family may be the next to get this block from the pool. */
    const AccelMappedBufferInfo info = {
        .size = size,
        .usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .preferred_memory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        .log_failure = true,
    };
    const VkResult result = accel_mapped_buffer_create(device, &info, &block->buffer);
    if (result == VK_SUCCESS)
        *created = block;
    else
        accel_destroy_blocks(device, block);
    return result;
}

static VkResult take_block(const CoppiceRecorder *recorder, size_t needed, AccelBlock **block)
{
    CoppiceDevice *device = recorder->device;
    size_t size = needed > POOL_SIZE ? needed : MIN_BLOCK_SIZE;
    while (size < needed)
        size *= 2;

    os_mutex_lock(&device->lock);
    AccelBlock **link = &device->free_blocks;
    while (*link && (*link)->size != size)
        link = &(*link)->next;
    *block = *link;
    if (*block)
        *link = (*block)->next;
    os_mutex_unlock(&device->lock);
    return *block ? VK_SUCCESS : recorder->backend->create_block(device, size, block);
}

/* The latest blocks go to the front of the pool, and push out those that have waited longest. */
void accel_return_blocks(CoppiceRecorder *recorder)
{
    if (!recorder->blocks)
        return;
    CoppiceDevice *device = recorder->device;
    AccelBlock *surplus = NULL, **link = &recorder->blocks;
    for (; *link; link = &(*link)->next)
        (*link)->used = 0;

    os_mutex_lock(&device->lock);
    *link = device->free_blocks;
    device->free_blocks = recorder->blocks;
    size_t room = POOL_SIZE;
    for (link = &device->free_blocks; *link;) {
        AccelBlock *block = *link;
        if (block->size <= room) {
            room -= block->size;
            link = &block->next;
        } else {
            *link = block->next;
            block->next = surplus;
            surplus = block;
        }
    }
    os_mutex_unlock(&device->lock);
    recorder->blocks = NULL;
    accel_destroy_blocks(device, surplus);
}

/* The offset of the first free byte whose address is aligned. */
static size_t free_offset(const AccelBlock *block)
{
    return block->used + (size_t)(-(block->buffer.address + block->used) & (UPLOAD_ALIGNMENT - 1));
}

VkResult accel_upload(CoppiceRecorder *recorder, size_t size, void **host, VkDeviceAddress *address)
{
    if (size > SIZE_MAX / 2) {
        accel_log(recorder->device, COPPICE_LOG_ERROR, "cannot upload %zu bytes", size);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    size = size ? size : 1;
    AccelBlock *block = recorder->blocks;
    if (!block || free_offset(block) + size > block->size) {
        VkResult result = take_block(recorder, size + UPLOAD_ALIGNMENT, &block);
        if (result != VK_SUCCESS)
            return result;
        block->next = recorder->blocks;
        recorder->blocks = block;
    }
    size_t offset = free_offset(block);
    block->used = offset + size;
    *host = (uint8_t *)block->buffer.host + offset;
    *address = block->buffer.address + offset;
    return VK_SUCCESS;
}

VkBuffer accel_find_upload(const CoppiceRecorder *recorder, VkDeviceAddress address, VkDeviceSize *offset)
{
    const AccelBlock *block = recorder->blocks;
    while (address - block->buffer.address >= block->size)
        block = block->next;
    *offset = address - block->buffer.address;
    return block->buffer.handle;
}
