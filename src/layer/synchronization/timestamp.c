/* The stage at which a timestamp or a buffer marker is written. */
#include "layer/core/hook.h"
#include "layer/device/buffer_usage.h"
#include "layer/device/device.h"
#include "layer/synchronization/masks.h"

static VkPipelineStageFlags2 translate_stage(const Device *device, VkPipelineStageFlags2 stage)
{
    return translate_stages_for_any_queue(stage, device->enabled.maintenance1);
}

static VKAPI_ATTR void VKAPI_CALL write_timestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                                                  VkQueryPool pool, uint32_t query)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteTimestamp(handle, (VkPipelineStageFlagBits)translate_stage(device, stage), pool,
                                   query);
}

static VKAPI_ATTR void VKAPI_CALL write_timestamp2(VkCommandBuffer handle, VkPipelineStageFlags2 stage,
                                                   VkQueryPool pool, uint32_t query)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteTimestamp2(handle, translate_stage(device, stage), pool, query);
}

static VKAPI_ATTR void VKAPI_CALL write_marker(VkCommandBuffer handle, VkPipelineStageFlagBits stage,
                                               VkBuffer buffer, VkDeviceSize offset, uint32_t marker)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteBufferMarker(handle, (VkPipelineStageFlagBits)translate_stage(device, stage), buffer,
                                      offset, marker);
}

static VKAPI_ATTR void VKAPI_CALL write_marker2(VkCommandBuffer handle, VkPipelineStageFlags2 stage,
                                                VkBuffer buffer, VkDeviceSize offset, uint32_t marker)
{
    const Device *device = device_of(handle);
    device->next.CmdWriteBufferMarker2(handle, translate_stage(device, stage), buffer, offset, marker);
}

static VKAPI_ATTR void VKAPI_CALL write_marker_to_memory(VkCommandBuffer handle,
                                                         const VkMemoryMarkerInfoAMD *app_info)
{
    const Device *device = device_of(handle);
    VkMemoryMarkerInfoAMD info = *app_info;
    info.stage = translate_stage(device, info.stage);
    info.dstFlags = translate_address_flags(info.dstFlags);
    device->next.CmdWriteMarkerToMemory(handle, &info);
}

const Hook timestamp_hooks[] = {
    HOOK(vkCmdWriteTimestamp, write_timestamp),
    HOOK(vkCmdWriteTimestamp2, write_timestamp2),
    HOOK(vkCmdWriteBufferMarkerAMD, write_marker),
    HOOK(vkCmdWriteBufferMarker2AMD, write_marker2),
    HOOK(vkCmdWriteMarkerToMemoryAMD, write_marker_to_memory),
    {0},
};
