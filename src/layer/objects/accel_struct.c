#include "layer/objects/accel_struct.h"

#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/objects/private_data_store.h"
#include "shared/tlas_descriptor.h"

VkResult accel_struct_init(Device *device, AccelStruct *accel_struct, VkAccelerationStructureTypeKHR type,
                           VkDeviceSize size)
{
    accel_struct->range.size = size;
    if (type == VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR)
        return VK_SUCCESS;
    const VkResult result = suballocate(device, TLAS_DESCRIPTOR_RANGE, &accel_struct->descriptor_data);
    if (result == VK_SUCCESS)
        accel_struct->range.address_copy =
            (char *)accel_struct->descriptor_data->mapped + TLAS_DESCRIPTOR_ADDRESS_OFFSET;
    return result;
}

void accel_struct_finish(Device *device, AccelStruct *accel_struct)
{
    buffer_detach_range(device, &accel_struct->range);
    private_data_remove_object(device, (uintptr_t)accel_struct);
    suballocation_free(device, accel_struct->descriptor_data);
}

static VKAPI_ATTR void VKAPI_CALL destroy_accel_struct(VkDevice device_handle,
                                                       VkAccelerationStructureKHR handle,
                                                       const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    AccelStruct *accel_struct = accel_struct_of(handle);
    if (!accel_struct)
        return;
    accel_struct_finish(device, accel_struct);
    device_free_object(device, allocator, accel_struct);
}

/* It has no address yet. */
static VkResult allocate_accel_struct(Device *device, VkAccelerationStructureTypeKHR type, VkDeviceSize size,
                                      const VkAllocationCallbacks *allocator,
                                      VkAccelerationStructureKHR *handle)
{
    AccelStruct *accel_struct = device_allocate_object(device, allocator, sizeof *accel_struct);
    if (!accel_struct)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkResult result = accel_struct_init(device, accel_struct, type, size);
    if (result != VK_SUCCESS) {
        device_free_object(device, allocator, accel_struct);
        return result;
    }
    *handle = (VkAccelerationStructureKHR)(uintptr_t)accel_struct;
    return VK_SUCCESS;
}

static VkResult attach_to_buffer(Device *device, const VkAccelerationStructureCreateInfoKHR *info,
                                 BufferRange *range)
{
    range->offset = info->offset;
    if (!buffer_attach_range(device, info->buffer, range)) {
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     "vkCreateAccelerationStructureKHR: the buffer lacks "
                     "VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR");
        return VK_ERROR_UNKNOWN;
    }
    /* A replayed buffer has its old address, and so has the acceleration structure. */
    if (info->deviceAddress && range->address && info->deviceAddress != range->address)
        return VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_accel_struct(VkDevice device_handle,
                                                          const VkAccelerationStructureCreateInfoKHR *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkAccelerationStructureKHR *handle)
{
    Device *device = device_of(device_handle);
    VkAccelerationStructureKHR created = VK_NULL_HANDLE;
    VkResult result = allocate_accel_struct(device, info->type, info->size, allocator, &created);
    if (result == VK_SUCCESS)
        result = attach_to_buffer(device, info, &accel_struct_of(created)->range);
    if (result == VK_SUCCESS)
        *handle = created;
    else
        destroy_accel_struct(device_handle, created, allocator);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_accel_struct_at_address(VkDevice device, const VkAccelerationStructureCreateInfo2KHR *info,
                               const VkAllocationCallbacks *allocator, VkAccelerationStructureKHR *handle)
{
    const VkResult result =
        allocate_accel_struct(device_of(device), info->type, info->addressRange.size, allocator, handle);
    if (result == VK_SUCCESS)
        buffer_range_set_address(&accel_struct_of(*handle)->range, info->addressRange.address);
    return result;
}

static VKAPI_ATTR VkDeviceAddress VKAPI_CALL
get_address(VkDevice device, const VkAccelerationStructureDeviceAddressInfoKHR *info)
{
    (void)device;
    return info->accelerationStructure ? accel_struct_of(info->accelerationStructure)->range.address : 0;
}

static VKAPI_ATTR void VKAPI_CALL get_build_sizes(VkDevice device, VkAccelerationStructureBuildTypeKHR type,
                                                  const VkAccelerationStructureBuildGeometryInfoKHR *info,
                                                  const uint32_t *max_primitive_counts,
                                                  VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
    (void)type;
    coppice_get_build_sizes(device_of(device)->library, info, max_primitive_counts, sizes);
}

static VKAPI_ATTR void VKAPI_CALL get_compatibility(VkDevice device,
                                                    const VkAccelerationStructureVersionInfoKHR *info,
                                                    VkAccelerationStructureCompatibilityKHR *compatibility)
{
    (void)device;
    *compatibility = coppice_is_compatible(info->pVersionData)
                         ? VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR
                         : VK_ACCELERATION_STRUCTURE_COMPATIBILITY_INCOMPATIBLE_KHR;
}

const Hook accel_struct_hooks[] = {
    HOOK(vkCreateAccelerationStructureKHR, create_accel_struct),
    HOOK(vkDestroyAccelerationStructureKHR, destroy_accel_struct),
    HOOK(vkGetAccelerationStructureDeviceAddressKHR, get_address),
    HOOK(vkGetAccelerationStructureBuildSizesKHR, get_build_sizes),
    HOOK(vkGetDeviceAccelerationStructureCompatibilityKHR, get_compatibility),
    {0},
};

const Hook accel_struct_address_hooks[] = {
    HOOK(vkCreateAccelerationStructure2KHR, create_accel_struct_at_address),
    {0},
};
