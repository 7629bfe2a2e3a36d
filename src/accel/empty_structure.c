/* The acceleration structure that a null descriptor refers to. Each device has one, made on first use. */
#include "accel/runtime.h"

#include <string.h>

#include "coppice/format.h"

enum {
    /* The header and the root, with room to spare, after the padding that aligns them. */
    BUFFER_SIZE = COPPICE_STRUCTURE_ALIGNMENT + 1024
};

static size_t structure_offset(const AccelMappedBuffer *buffer)
{
    return (size_t)(-buffer->address & (COPPICE_STRUCTURE_ALIGNMENT - 1));
}

/* Writes what a build of no geometries would: a root without children. */
static VkResult create_empty_structure(const CoppiceDevice *device, AccelMappedBuffer *buffer)
{
    const AccelMappedBufferInfo info = {
        .size = BUFFER_SIZE, .preferred_memory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, .log_failure = true};
    const VkResult result = accel_mapped_buffer_create(device, &info, buffer);
    if (result != VK_SUCCESS)
        return result;
    const uint32_t end = (sizeof(CoppiceHeader) + sizeof(CoppiceNode) + COPPICE_BLOCK - 1) / COPPICE_BLOCK;
    const CoppiceHeader header = {.magic = COPPICE_MAGIC,
                                  .version = COPPICE_FORMAT_VERSION,
                                  .node_count = 1,
                                  .first_leaf_block = end,
                                  .table_block = end,
                                  .block_count = end};
    memset(buffer->host, 0, BUFFER_SIZE);
    memcpy((uint8_t *)buffer->host + structure_offset(buffer), &header, sizeof header);
    return VK_SUCCESS;
}

VkResult coppice_get_empty_structure(CoppiceDevice *device, VkDeviceAddress *address)
{
    AccelMappedBuffer *buffer = &device->empty_structure;
    os_mutex_lock(&device->lock);
    const VkResult result = buffer->handle ? VK_SUCCESS : create_empty_structure(device, buffer);
    *address = result == VK_SUCCESS ? buffer->address + structure_offset(buffer) : 0;
    os_mutex_unlock(&device->lock);
    return result;
}
