/* The acceleration structure that a null descriptor refers to. Each device has one, made on first use. */
#include "accel/empty_structure.h"

#include "accel/runtime.h"

#include <string.h>

#include "coppice/format.h"

static size_t structure_offset(VkDeviceAddress address)
{
    return (size_t)(-address & (COPPICE_STRUCTURE_ALIGNMENT - 1));
}

/* It is what a build of no geometries would write: a root without children. */
VkDeviceAddress accel_write_empty_structure(void *mapped, VkDeviceAddress address)
{
    const uint32_t end = (sizeof(CoppiceHeader) + sizeof(CoppiceNode) + COPPICE_BLOCK - 1) / COPPICE_BLOCK;
    const CoppiceHeader header = {.magic = COPPICE_MAGIC,
                                  .version = COPPICE_FORMAT_VERSION,
                                  .node_count = 1,
                                  .first_leaf_block = end,
                                  .table_block = end,
                                  .block_count = end};
    memset(mapped, 0, ACCEL_EMPTY_STRUCTURE_SIZE);
    memcpy((uint8_t *)mapped + structure_offset(address), &header, sizeof header);
    return address + structure_offset(address);
}

static VkResult create_empty_structure(const CoppiceDevice *device, AccelMappedBuffer *buffer)
{
    const AccelMappedBufferInfo info = {.size = ACCEL_EMPTY_STRUCTURE_SIZE,
                                        .preferred_memory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                        .log_failure = true};
    const VkResult result = accel_mapped_buffer_create(device, &info, buffer);
    if (result == VK_SUCCESS)
        accel_write_empty_structure(buffer->host, buffer->address);
    return result;
}

VkResult coppice_get_empty_structure(CoppiceDevice *device, VkDeviceAddress *address)
{
    AccelMappedBuffer *buffer = &device->empty_structure;
    os_mutex_lock(&device->lock);
    const VkResult result = buffer->handle ? VK_SUCCESS : create_empty_structure(device, buffer);
    *address = result == VK_SUCCESS ? buffer->address + structure_offset(buffer->address) : 0;
    os_mutex_unlock(&device->lock);
    return result;
}
