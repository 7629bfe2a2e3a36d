/* Acceleration structures in the resource heap. As in a descriptor buffer, each is a storage buffer over the
 * TLAS's header. */
#include "layer/core/arena.h"
#include "layer/core/descriptor_types.h"
#include "layer/core/hook.h"
#include "layer/device/device.h"
#include "shared/tlas_descriptor.h"

static void translate_descriptor(Arena *arena, VkResourceDescriptorInfoEXT *info)
{
    const VkDeviceAddress address = info->data.pAddressRange ? info->data.pAddressRange->address : 0;
    const VkDeviceAddressRangeEXT header = {address, TLAS_DESCRIPTOR_RANGE};
    info->type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    info->data.pAddressRange = address ? arena_copy(arena, &header, sizeof header) : NULL;
}

static SLOW_PATH VkResult translate_and_write(const Device *device, uint32_t count,
                                              const VkResourceDescriptorInfoEXT *app_infos,
                                              const VkHostAddressRangeEXT *descriptors)
{
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkResourceDescriptorInfoEXT *infos = ARENA_COPY(&arena, app_infos, count);
    for (uint32_t i = 0; infos && i < count; i++)
        if (is_accel_struct_descriptor(infos[i].type))
            translate_descriptor(&arena, &infos[i]);
    const VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                     : device->next.WriteResourceDescriptors(device->handle, count, infos, descriptors);
    arena_end(&arena);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL write_descriptors(VkDevice handle, uint32_t count,
                                                        const VkResourceDescriptorInfoEXT *infos,
                                                        const VkHostAddressRangeEXT *descriptors)
{
    const Device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        if (is_accel_struct_descriptor(infos[i].type))
            return translate_and_write(device, count, infos, descriptors);
    return device->next.WriteResourceDescriptors(handle, count, infos, descriptors);
}

const Hook descriptor_heap_hooks[] = {
    HOOK(vkWriteResourceDescriptorsEXT, write_descriptors),
    {0},
};
