#include "layer/acceleration_structure.h"

#include "layer/buffer.h"

void structure_settle(Structure *structure, VkDeviceAddress buffer_address)
{
    structure->address = buffer_address + structure->offset;
    if (structure->cell)
        memcpy(structure->cell->mapped, &structure->address, sizeof structure->address);
}

VkDescriptorBufferInfo structure_descriptor(const Device *device, VkAccelerationStructureKHR handle)
{
    const Structure *structure = structure_of(handle);
    const Cell *cell = structure && structure->cell ? structure->cell : device->empty_structure;
    return (VkDescriptorBufferInfo){cell->buffer, cell->offset, (VkDeviceSize)1 << cell->order};
}

static void destroy_structure(VkDevice device_handle, VkAccelerationStructureKHR handle,
                              const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    Structure *structure = structure_of(handle);
    if (!structure)
        return;
    buffer_forget(device, structure);
    private_data_forget(device, (uint64_t)handle);
    cell_release(device, structure->cell);
    device_free_object(device, allocator, structure);
}

static VkResult place(Device *device, const VkAccelerationStructureCreateInfoKHR *info, Structure *structure)
{
    if (!buffer_place(device, info->buffer, structure)) {
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     "vkCreateAccelerationStructureKHR: the buffer lacks "
                     "VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR");
        return VK_ERROR_UNKNOWN;
    }
    /* A replayed buffer has its old address, and so the structure has too. */
    if (info->deviceAddress && structure->address && info->deviceAddress != structure->address)
        return VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS;
    return VK_SUCCESS;
}

static VkResult create_structure(VkDevice device_handle, const VkAccelerationStructureCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkAccelerationStructureKHR *handle)
{
    Device *device = device_of(device_handle);
    Structure *structure = device_new_object(device, allocator, sizeof *structure);
    if (!structure)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    structure->offset = info->offset;
    structure->size = info->size;

    VkResult result = VK_SUCCESS;
    if (info->type != VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR)
        result = cell_allocate(device, sizeof structure->address, &structure->cell);
    if (result == VK_SUCCESS)
        result = place(device, info, structure);
    if (result == VK_SUCCESS)
        *handle = (VkAccelerationStructureKHR)(uintptr_t)structure;
    else
        destroy_structure(device_handle, (VkAccelerationStructureKHR)(uintptr_t)structure, allocator);
    return result;
}

static VkDeviceAddress get_address(VkDevice device, const VkAccelerationStructureDeviceAddressInfoKHR *info)
{
    (void)device;
    return info->accelerationStructure ? structure_of(info->accelerationStructure)->address : 0;
}

static void get_build_sizes(VkDevice device, VkAccelerationStructureBuildTypeKHR type,
                            const VkAccelerationStructureBuildGeometryInfoKHR *info,
                            const uint32_t *max_primitive_counts,
                            VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
    (void)type;
    coppice_get_build_sizes(device_of(device)->library, info, max_primitive_counts, sizes);
}

static void get_compatibility(VkDevice device, const VkAccelerationStructureVersionInfoKHR *info,
                              VkAccelerationStructureCompatibilityKHR *compatibility)
{
    (void)device;
    *compatibility = coppice_is_compatible(info->pVersionData)
                         ? VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR
                         : VK_ACCELERATION_STRUCTURE_COMPATIBILITY_INCOMPATIBLE_KHR;
}

/* The host commands must exist, though we don't offer the feature that allows them. */
static VkResult refuse_host_command(VkDevice device)
{
    instance_log(device_of(device)->instance, COPPICE_LOG_ERROR,
                 "accelerationStructureHostCommands is not available: use the vkCmd form of the command");
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

static VkResult build_on_host(VkDevice device, VkDeferredOperationKHR operation, uint32_t count,
                              const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                              const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    (void)operation, (void)count, (void)infos, (void)ranges;
    return refuse_host_command(device);
}

static VkResult write_properties_on_host(VkDevice device, uint32_t count,
                                         const VkAccelerationStructureKHR *structures, VkQueryType type,
                                         size_t size, void *data, size_t stride)
{
    (void)count, (void)structures, (void)type, (void)size, (void)data, (void)stride;
    return refuse_host_command(device);
}

#define HOST_COPY(name, Info)                                                                                \
    static VkResult name(VkDevice device, VkDeferredOperationKHR operation, const Info *info)                \
    {                                                                                                        \
        (void)operation, (void)info;                                                                         \
        return refuse_host_command(device);                                                                  \
    }

HOST_COPY(copy_on_host, VkCopyAccelerationStructureInfoKHR)
HOST_COPY(serialize_on_host, VkCopyAccelerationStructureToMemoryInfoKHR)
HOST_COPY(deserialize_on_host, VkCopyMemoryToAccelerationStructureInfoKHR)

const Hook acceleration_structure_hooks[] = {
    HOOK(vkCreateAccelerationStructureKHR, create_structure),
    HOOK(vkDestroyAccelerationStructureKHR, destroy_structure),
    HOOK(vkGetAccelerationStructureDeviceAddressKHR, get_address),
    HOOK(vkGetAccelerationStructureBuildSizesKHR, get_build_sizes),
    HOOK(vkGetDeviceAccelerationStructureCompatibilityKHR, get_compatibility),
    HOOK(vkBuildAccelerationStructuresKHR, build_on_host),
    HOOK(vkCopyAccelerationStructureKHR, copy_on_host),
    HOOK(vkCopyAccelerationStructureToMemoryKHR, serialize_on_host),
    HOOK(vkCopyMemoryToAccelerationStructureKHR, deserialize_on_host),
    HOOK(vkWriteAccelerationStructuresPropertiesKHR, write_properties_on_host),
    {0},
};
