#include "layer/objects/nv_accel_struct.h"

#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/objects/nv_geometry.h"

#include <string.h>

typedef struct NvAccelStruct {
    AccelStruct base;
    VkBuffer buffer;
    VkBuildAccelerationStructureFlagsNV flags;
    bool is_compacted;
    VkDeviceSize build_scratch_size, update_scratch_size;
} NvAccelStruct;

static NvAccelStruct *record_of(VkAccelerationStructureNV handle)
{
    return (NvAccelStruct *)(uintptr_t)handle;
}

static bool allows_update(const NvAccelStruct *record)
{
    return record->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_NV;
}

void nv_accel_struct_fit_build(VkAccelerationStructureNV destination,
                               VkBuildAccelerationStructureFlagsNV *flags, VkBool32 *update)
{
    const NvAccelStruct *record = record_of(destination);
    /* The sizes of a compacted one owe nothing to its flags. */
    if (!record || record->is_compacted)
        return;
    *flags = record->flags;
    *update = *update && allows_update(record);
}

static VkResult refuse(const Device *device, const char *function, const char *cause)
{
    instance_log(device->instance, COPPICE_LOG_ERROR, "%s: %s", function, cause);
    return VK_ERROR_UNKNOWN;
}

static VKAPI_ATTR void VKAPI_CALL destroy_accel_struct(VkDevice device_handle,
                                                       VkAccelerationStructureNV handle,
                                                       const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    NvAccelStruct *record = record_of(handle);
    if (!record)
        return;
    device->next.DestroyBuffer(device_handle, record->buffer, allocator);
    accel_struct_finish(device, &record->base);
    device_free_object(device, allocator, record);
}

static VkResult init_record(Device *device, const VkAccelerationStructureCreateInfoNV *info,
                            NvAccelStruct *record)
{
    Arena arena;
    arena_begin(&arena, &device->allocator);
    NvBuild build;
    const bool translated = nv_geometry_translate(&arena, device, &info->info, &build);
    arena_end(&arena);
    if (!translated)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    record->flags = info->info.flags;
    record->is_compacted = info->compactedSize != 0;
    record->build_scratch_size = build.sizes.buildScratchSize;
    record->update_scratch_size =
        allows_update(record) ? build.sizes.updateScratchSize : build.sizes.buildScratchSize;
    return accel_struct_init(device, &record->base, info->info.type,
                             info->compactedSize ? info->compactedSize
                                                 : build.sizes.accelerationStructureSize);
}

/* The application cannot transfer it between queue families, so all share it. */
static VkResult create_buffer(const Device *device, const VkAllocationCallbacks *allocator,
                              NvAccelStruct *record)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = record->base.range.size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode =
            device->queue_family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = device->queue_family_count,
        .pQueueFamilyIndices = device->queue_families,
    };
    VkBuffer buffer;
    const VkResult result = device->next.CreateBuffer(device->handle, &info, allocator, &buffer);
    if (result == VK_SUCCESS)
        record->buffer = buffer;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_accel_struct(VkDevice device_handle,
                                                          const VkAccelerationStructureCreateInfoNV *info,
                                                          const VkAllocationCallbacks *allocator,
                                                          VkAccelerationStructureNV *handle)
{
    Device *device = device_of(device_handle);
    const char *error = nv_geometry_check(&info->info);
    if (error)
        return refuse(device, "vkCreateAccelerationStructureNV", error);
    NvAccelStruct *record = device_allocate_object(device, allocator, sizeof *record);
    if (!record)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkAccelerationStructureNV created = (VkAccelerationStructureNV)(uintptr_t)record;
    VkResult result = init_record(device, info, record);
    if (result == VK_SUCCESS)
        result = create_buffer(device, allocator, record);
    if (result == VK_SUCCESS)
        *handle = created;
    else
        destroy_accel_struct(device_handle, created, allocator);
    return result;
}

static VkMemoryRequirements requirements_of(const Device *device, const NvAccelStruct *record,
                                            VkAccelerationStructureMemoryRequirementsTypeNV type)
{
    if (type == VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_BUILD_SCRATCH_NV)
        return (VkMemoryRequirements){.size = record->build_scratch_size};
    if (type == VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_UPDATE_SCRATCH_NV)
        return (VkMemoryRequirements){.size = record->update_scratch_size};
    VkMemoryRequirements requirements;
    device->next.GetBufferMemoryRequirements(device->handle, record->buffer, &requirements);
    align_for_accel_structs(&requirements);
    /* Some programs bind each at the end of the last, and never look at the alignment. */
    requirements.size = (requirements.size + requirements.alignment - 1) & ~(requirements.alignment - 1);
    return requirements;
}

/* It does not follow the pNext of `requirements`, which many programs leave uninitialized. The one struct
 * that could be there, VkMemoryDedicatedRequirements, is for buffers and images. */
static VKAPI_ATTR void VKAPI_CALL
get_requirements(VkDevice device_handle, const VkAccelerationStructureMemoryRequirementsInfoNV *info,
                 VkMemoryRequirements2 *requirements)
{
    const Device *device = device_of(device_handle);
    const NvAccelStruct *record = record_of(info->accelerationStructure);
    if (!record)
        refuse(device, "vkGetAccelerationStructureMemoryRequirementsNV", "the BLAS or TLAS is null");
    requirements->memoryRequirements =
        record ? requirements_of(device, record, info->type) : (VkMemoryRequirements){0};
}

static VkResult bind_one(Device *device, const VkBindAccelerationStructureMemoryInfoNV *info)
{
    const char *function = "vkBindAccelerationStructureMemoryNV";
    NvAccelStruct *record = record_of(info->accelerationStructure);
    if (!record || record->base.range.address)
        return refuse(device, function, "the BLAS or TLAS is null, or has memory already");
    if (!info->memory || info->memoryOffset % COPPICE_STRUCTURE_ALIGNMENT)
        return refuse(device, function, "the memory is null, or its offset is not aligned as required");
    const VkBindBufferMemoryDeviceGroupInfo group = {VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_DEVICE_GROUP_INFO,
                                                     NULL, info->deviceIndexCount, info->pDeviceIndices};
    const VkBindBufferMemoryInfo bind = {VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO,
                                         info->deviceIndexCount ? &group : NULL, record->buffer, info->memory,
                                         info->memoryOffset};
    const VkResult result = device->next.BindBufferMemory2(device->handle, 1, &bind);
    if (result == VK_SUCCESS)
        buffer_range_set_address(&record->base.range, buffer_address_of(device, record->buffer));
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL bind_memory(VkDevice device, uint32_t count,
                                                  const VkBindAccelerationStructureMemoryInfoNV *infos)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = bind_one(device_of(device), &infos[i]);
    return result;
}

/* The handle that goes into instances and descriptors is the address. */
static VKAPI_ATTR VkResult VKAPI_CALL get_handle(VkDevice device, VkAccelerationStructureNV handle,
                                                 size_t size, void *data)
{
    const VkDeviceAddress address = handle ? record_of(handle)->base.range.address : 0;
    if (!address || size < sizeof address)
        return refuse(device_of(device), "vkGetAccelerationStructureHandleNV",
                      address ? "dataSize is less than 8" : "the BLAS or TLAS is null, or has no memory");
    memcpy(data, &address, sizeof address);
    return VK_SUCCESS;
}

const Hook nv_accel_struct_hooks[] = {
    HOOK(vkCreateAccelerationStructureNV, create_accel_struct),
    HOOK(vkDestroyAccelerationStructureNV, destroy_accel_struct),
    HOOK(vkGetAccelerationStructureMemoryRequirementsNV, get_requirements),
    HOOK(vkBindAccelerationStructureMemoryNV, bind_memory),
    HOOK(vkGetAccelerationStructureHandleNV, get_handle),
    {0},
};
