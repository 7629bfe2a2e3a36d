/* Acceleration structures in descriptor buffers. The application gives only an address, and a TLAS holds its
 * own, so the descriptor is that of a storage buffer over the TLAS's header. */
#include "layer/core/descriptor_types.h"
#include "layer/core/hook.h"
#include "layer/objects/nv_accel_struct.h"
#include "shared/tlas_descriptor.h"

#include <string.h>

/* A null storage buffer reads as zero, and no ray hits a TLAS at that address. */
static SLOW_PATH void get_tlas_descriptor(const Device *device, const VkDescriptorGetInfoEXT *app_info,
                                          void *descriptor)
{
    const VkDescriptorAddressInfoEXT header = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT,
                                               .address = app_info->data.accelerationStructure,
                                               .range = TLAS_DESCRIPTOR_RANGE};
    const VkDescriptorGetInfoEXT info = {app_info->sType,
                                         app_info->pNext,
                                         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                         {.pStorageBuffer = header.address ? &header : NULL}};
    const size_t size = device->enabled.robust_buffer_access
                            ? device->physical->robust_storage_descriptor_size
                            : device->physical->storage_descriptor_size;
    device->next.GetDescriptor(device->handle, &info, size, descriptor);
}

static VKAPI_ATTR void VKAPI_CALL get_descriptor(VkDevice handle, const VkDescriptorGetInfoEXT *info,
                                                 size_t size, void *descriptor)
{
    const Device *device = device_of(handle);
    if (is_accel_struct_descriptor(info->type))
        get_tlas_descriptor(device, info, descriptor);
    else
        device->next.GetDescriptor(handle, info, size, descriptor);
}

/* The descriptor depends on the address alone, which replaying the buffer brings back. */
static VKAPI_ATTR VkResult VKAPI_CALL
get_capture_data(VkDevice handle, const VkAccelerationStructureCaptureDescriptorDataInfoEXT *info, void *data)
{
    (void)handle;
    const AccelStruct *accel_struct =
        accel_struct_of(info->accelerationStructure ? info->accelerationStructure
                                                    : khr_handle_of(info->accelerationStructureNV));
    const VkDeviceAddress address = accel_struct ? accel_struct->range.address : 0;
    memcpy(data, &address, sizeof address);
    return VK_SUCCESS;
}

const Hook descriptor_buffer_hooks[] = {
    HOOK(vkGetDescriptorEXT, get_descriptor),
    HOOK(vkGetAccelerationStructureOpaqueCaptureDescriptorDataEXT, get_capture_data),
    {0},
};
