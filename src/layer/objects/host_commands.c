/* The host commands of VK_KHR_acceleration_structure. They must exist, though we don't offer the feature that
 * allows them. */
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/device/device.h"

static VkResult refuse_host_command(VkDevice device)
{
    instance_log(device_of(device)->instance, COPPICE_LOG_ERROR,
                 "accelerationStructureHostCommands is not available: use the vkCmd form of the command");
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

static VKAPI_ATTR VkResult VKAPI_CALL
build_on_host(VkDevice device, VkDeferredOperationKHR operation, uint32_t count,
              const VkAccelerationStructureBuildGeometryInfoKHR *infos,
              const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    (void)operation, (void)count, (void)infos, (void)ranges;
    return refuse_host_command(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL
write_properties_on_host(VkDevice device, uint32_t count, const VkAccelerationStructureKHR *accel_structs,
                         VkQueryType type, size_t size, void *data, size_t stride)
{
    (void)count, (void)accel_structs, (void)type, (void)size, (void)data, (void)stride;
    return refuse_host_command(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL copy_on_host(VkDevice device, VkDeferredOperationKHR operation,
                                                   const VkCopyAccelerationStructureInfoKHR *info)
{
    (void)operation, (void)info;
    return refuse_host_command(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL serialize_on_host(
    VkDevice device, VkDeferredOperationKHR operation, const VkCopyAccelerationStructureToMemoryInfoKHR *info)
{
    (void)operation, (void)info;
    return refuse_host_command(device);
}

static VKAPI_ATTR VkResult VKAPI_CALL deserialize_on_host(
    VkDevice device, VkDeferredOperationKHR operation, const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
    (void)operation, (void)info;
    return refuse_host_command(device);
}

const Hook host_command_hooks[] = {
    HOOK(vkBuildAccelerationStructuresKHR, build_on_host),
    HOOK(vkCopyAccelerationStructureKHR, copy_on_host),
    HOOK(vkCopyAccelerationStructureToMemoryKHR, serialize_on_host),
    HOOK(vkCopyMemoryToAccelerationStructureKHR, deserialize_on_host),
    HOOK(vkWriteAccelerationStructuresPropertiesKHR, write_properties_on_host),
    {0},
};
