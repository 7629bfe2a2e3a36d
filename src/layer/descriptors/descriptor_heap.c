/* Acceleration structures in the resource heap. As in a descriptor buffer, each is a storage buffer over the
 * TLAS's header. */
#include "layer/core/arena.h"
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

static VKAPI_ATTR VkResult VKAPI_CALL write_descriptors(VkDevice handle, uint32_t count,
                                                        const VkResourceDescriptorInfoEXT *infos,
                                                        const VkHostAddressRangeEXT *descriptors)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkResourceDescriptorInfoEXT *copy = NULL;
    for (uint32_t i = 0; i < count && !arena.failed; i++)
        if (infos[i].type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR &&
            (copy || (copy = ARENA_COPY(&arena, infos, count))))
            translate_descriptor(&arena, &copy[i]);
    const VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                     : device->next.WriteResourceDescriptors(handle, count, copy ? copy : infos, descriptors);
    arena_end(&arena);
    return result;
}

const Hook descriptor_heap_hooks[] = {
    HOOK(vkWriteResourceDescriptorsEXT, write_descriptors),
    {0},
};
