/* The hook of vkCmdTraceRaysKHR, which that of VK_NV_ray_tracing is translated into. */
#ifndef COPPICE_LAYER_COMMANDS_TRACE_COMMANDS_H
#define COPPICE_LAYER_COMMANDS_TRACE_COMMANDS_H

#include <vulkan/vulkan_core.h>

typedef VkStridedDeviceAddressRegionKHR Region;

VKAPI_ATTR void VKAPI_CALL cmd_trace_rays(VkCommandBuffer handle, const Region *raygen, const Region *miss,
                                          const Region *hit, const Region *callable, uint32_t width,
                                          uint32_t height, uint32_t depth);

#endif
