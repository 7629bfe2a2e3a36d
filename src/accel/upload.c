/* Memory that both the host and the device write. A recorder fills blocks from the device's pool, and
 * returns them when it is reset. */
#include "accel/runtime.h"

#include <string.h>

#include "coppice/format.h"

enum {
    UPLOAD_ALIGNMENT = 64,
    LEAST_BLOCK_SIZE = 256 << 10,
    /* The pool keeps this much at most. Up to it, sizes are powers of two, so that blocks fit again. */
    POOL_SIZE = 32 << 20,
    EMPTY_STRUCTURE_SIZE = 1024,
};

/* The device's own memory is small where the host can see it, so plain host memory is the second choice. */
static VkResult allocate_memory(const CoppiceDevice *device, AccelBlock *block)
{
    const VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags choices[] = {host | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, host};
    const VkMemoryPropertyFlags telling = choices[0] | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
    const VkPhysicalDeviceMemoryProperties *types = &device->properties.memory;

    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->info.device, block->buffer, &requirements);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, requirements.size, 0};
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (size_t choice = 0; choice < sizeof choices / sizeof *choices; choice++) {
        for (uint32_t i = 0; i < types->memoryTypeCount; i++) {
            const VkMemoryType *type = &types->memoryTypes[i];
            if (!(requirements.memoryTypeBits >> i & 1) ||
                (type->propertyFlags & telling) != choices[choice] ||
                types->memoryHeaps[type->heapIndex].size < requirements.size)
                continue;
            info.memoryTypeIndex = i;
            VkDeviceMemory memory;
            result = device->vk.AllocateMemory(device->info.device, &info, device->info.allocator, &memory);
            if (result == VK_SUCCESS) {
                block->memory = memory;
                return result;
            }
        }
    }
    return accel_check(device, "vkAllocateMemory", result);
}

static VkResult create_buffer(const CoppiceDevice *device, AccelBlock *block)
{
    const AccelFunctions *vk = &device->vk;
    VkDevice handle = device->info.device;
    /* Any queue family reads the empty structure, and may be the next to get a block from the pool. */
    uint32_t families[ACCEL_MAX_QUEUE_FAMILIES], family_count = 0;
    for (; family_count < device->properties.queue_family_count && family_count < ACCEL_MAX_QUEUE_FAMILIES;
         family_count++)
        families[family_count] = family_count;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = block->size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode = family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = family_count,
        .pQueueFamilyIndices = families,
    };
    VkBuffer buffer;
    VkResult result = vk->CreateBuffer(handle, &info, device->info.allocator, &buffer);
    if (result != VK_SUCCESS)
        return accel_check(device, "vkCreateBuffer", result);
    block->buffer = buffer;

    void *host = NULL;
    result = allocate_memory(device, block);
    if (result == VK_SUCCESS)
        result =
            accel_check(device, "vkBindBufferMemory", vk->BindBufferMemory(handle, buffer, block->memory, 0));
    if (result == VK_SUCCESS)
        result = accel_check(device, "vkMapMemory",
                             vk->MapMemory(handle, block->memory, 0, VK_WHOLE_SIZE, 0, &host));
    if (result != VK_SUCCESS)
        return result;
    VkBufferDeviceAddressInfo address_info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer};
    block->address = vk->GetBufferDeviceAddress(handle, &address_info);
    block->host = host;
    return VK_SUCCESS;
}

void accel_destroy_blocks(const CoppiceDevice *device, AccelBlock *blocks)
{
    while (blocks) {
        AccelBlock *block = blocks;
        blocks = block->next;
        if (block->buffer) {
            device->vk.DestroyBuffer(device->info.device, block->buffer, device->info.allocator);
            device->vk.FreeMemory(device->info.device, block->memory, device->info.allocator);
        }
        accel_free(device, block);
    }
}

static VkResult create_block(const CoppiceDevice *device, size_t size, AccelBlock **created)
{
    bool dry = !device->info.device;
    AccelBlock *block = accel_allocate(device, sizeof *block + (dry ? size : 0));
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    block->size = size;
    VkResult result = VK_SUCCESS;
    if (dry) {
        block->host = (uint8_t *)(block + 1);
        block->address = (uintptr_t)block->host;
    } else {
        result = create_buffer(device, block);
    }
    if (result == VK_SUCCESS)
        *created = block;
    else
        accel_destroy_blocks(device, block);
    return result;
}

static VkResult take_block(CoppiceDevice *device, size_t needed, AccelBlock **block)
{
    size_t size = needed > POOL_SIZE ? needed : LEAST_BLOCK_SIZE;
    while (size < needed)
        size *= 2;

    pthread_mutex_lock(&device->lock);
    AccelBlock **link = &device->spare_blocks;
    while (*link && (*link)->size != size)
        link = &(*link)->next;
    *block = *link;
    if (*block)
        *link = (*block)->next;
    pthread_mutex_unlock(&device->lock);
    return *block ? VK_SUCCESS : create_block(device, size, block);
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

    pthread_mutex_lock(&device->lock);
    *link = device->spare_blocks;
    device->spare_blocks = recorder->blocks;
    size_t room = POOL_SIZE;
    for (link = &device->spare_blocks; *link;) {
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
    pthread_mutex_unlock(&device->lock);
    recorder->blocks = NULL;
    accel_destroy_blocks(device, surplus);
}

/* The offset of the first free byte whose address is aligned. */
static size_t free_offset(const AccelBlock *block, size_t alignment)
{
    return block->used + (size_t)(-(block->address + block->used) & (alignment - 1));
}

VkResult accel_upload(CoppiceRecorder *recorder, size_t size, void **host, VkDeviceAddress *address)
{
    if (size > SIZE_MAX / 2) {
        accel_log(recorder->device, COPPICE_LOG_ERROR, "cannot upload %zu bytes", size);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    size = size ? size : 1;
    AccelBlock *block = recorder->blocks;
    if (!block || free_offset(block, UPLOAD_ALIGNMENT) + size > block->size) {
        VkResult result = take_block(recorder->device, size + UPLOAD_ALIGNMENT, &block);
        if (result != VK_SUCCESS)
            return result;
        block->next = recorder->blocks;
        recorder->blocks = block;
    }
    size_t offset = free_offset(block, UPLOAD_ALIGNMENT);
    block->used = offset + size;
    *host = block->host + offset;
    *address = block->address + offset;
    return VK_SUCCESS;
}

VkBuffer accel_find_upload(const CoppiceRecorder *recorder, VkDeviceAddress address, VkDeviceSize *offset)
{
    const AccelBlock *block = recorder->blocks;
    while (address - block->address >= block->size)
        block = block->next;
    *offset = address - block->address;
    return block->buffer;
}

/* As a build of no geometries leaves it: a root without children. */
static void write_empty_structure(AccelBlock *block)
{
    const uint32_t end = (sizeof(CoppiceHeader) + sizeof(CoppiceNode) + COPPICE_BLOCK - 1) / COPPICE_BLOCK;
    const CoppiceHeader header = {.magic = COPPICE_MAGIC,
                                  .version = COPPICE_FORMAT_VERSION,
                                  .node_count = 1,
                                  .first_leaf_block = end,
                                  .table_block = end,
                                  .block_count = end};
    memset(block->host, 0, block->size);
    memcpy(block->host + free_offset(block, COPPICE_STRUCTURE_ALIGNMENT), &header, sizeof header);
}

VkResult coppice_get_empty_structure(CoppiceDevice *device, VkDeviceAddress *address)
{
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&device->lock);
    if (!device->empty_structure) {
        result = create_block(device, EMPTY_STRUCTURE_SIZE + COPPICE_STRUCTURE_ALIGNMENT,
                              &device->empty_structure);
        if (result == VK_SUCCESS)
            write_empty_structure(device->empty_structure);
    }
    const AccelBlock *block = device->empty_structure;
    *address = block ? block->address + free_offset(block, COPPICE_STRUCTURE_ALIGNMENT) : 0;
    pthread_mutex_unlock(&device->lock);
    return result;
}
