/* Those hooks of VK_KHR_acceleration_structure that VK_NV_ray_tracing is translated into. */
#ifndef COPPICE_LAYER_COMMANDS_ACCEL_STRUCT_COMMANDS_H
#define COPPICE_LAYER_COMMANDS_ACCEL_STRUCT_COMMANDS_H

#include <vulkan/vulkan_core.h>

VKAPI_ATTR void VKAPI_CALL cmd_build_accel_structs(
    VkCommandBuffer handle, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
    const VkAccelerationStructureBuildRangeInfoKHR *const *ranges);
VKAPI_ATTR void VKAPI_CALL cmd_copy_accel_struct(VkCommandBuffer handle,
                                                 const VkCopyAccelerationStructureInfoKHR *info);
VKAPI_ATTR void VKAPI_CALL cmd_write_properties(VkCommandBuffer handle, uint32_t count,
                                                const VkAccelerationStructureKHR *accel_structs,
                                                VkQueryType type, VkQueryPool pool, uint32_t first);

#endif
