/* The mock driver's VK_KHR_device_address_commands. */
#include "mock_driver.h"

/* Its functions read little but the flags. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define ONE_RANGE(X, name, Info) X(name, info->addressFlags, info->addressFlags, const Info *info)
#define COUNTED(X, name)                                                                                     \
    X(name, info->addressFlags, info->countAddressFlags, const VkDrawIndirectCount2InfoKHR *info)
#define BINDINGS(X, name, Info)                                                                              \
    X(name, infos ? infos[count - 2].addressFlags : 0, infos ? infos[count - 1].addressFlags : 0,            \
      uint32_t first, uint32_t count, const Info *infos)
#define WITH_IMAGE(X, name)                                                                                  \
    X(name, info->pRegions[info->regionCount - 2].addressFlags,                                              \
      info->pRegions[info->regionCount - 1].addressFlags, const VkCopyDeviceMemoryImageInfoKHR *info)

/* Each has its name, its two flags and its parameters. */
#define COMMANDS(X)                                                                                          \
    ONE_RANGE(X, CmdBindIndexBuffer3KHR, VkBindIndexBuffer3InfoKHR)                                          \
    ONE_RANGE(X, CmdDispatchIndirect2KHR, VkDispatchIndirect2InfoKHR)                                        \
    ONE_RANGE(X, CmdDrawIndirect2KHR, VkDrawIndirect2InfoKHR)                                                \
    ONE_RANGE(X, CmdDrawIndexedIndirect2KHR, VkDrawIndirect2InfoKHR)                                         \
    ONE_RANGE(X, CmdDrawMeshTasksIndirect2EXT, VkDrawIndirect2InfoKHR)                                       \
    ONE_RANGE(X, CmdBeginConditionalRendering2EXT, VkConditionalRenderingBeginInfo2EXT)                      \
    COUNTED(X, CmdDrawIndirectCount2KHR)                                                                     \
    COUNTED(X, CmdDrawIndexedIndirectCount2KHR)                                                              \
    COUNTED(X, CmdDrawMeshTasksIndirectCount2EXT)                                                            \
    BINDINGS(X, CmdBindVertexBuffers3KHR, VkBindVertexBuffer3InfoKHR)                                        \
    BINDINGS(X, CmdBindTransformFeedbackBuffers2EXT, VkBindTransformFeedbackBuffer2InfoEXT)                  \
    BINDINGS(X, CmdBeginTransformFeedback2EXT, VkBindTransformFeedbackBuffer2InfoEXT)                        \
    BINDINGS(X, CmdEndTransformFeedback2EXT, VkBindTransformFeedbackBuffer2InfoEXT)                          \
    WITH_IMAGE(X, CmdCopyMemoryToImageKHR)                                                                   \
    WITH_IMAGE(X, CmdCopyImageToMemoryKHR)                                                                   \
    X(CmdDrawIndirectByteCount2EXT, info->addressFlags, info->addressFlags, uint32_t count, uint32_t first,  \
      const VkBindTransformFeedbackBuffer2InfoEXT *info, uint32_t offset, uint32_t stride)                   \
    X(CmdCopyMemoryKHR, info->pRegions[info->regionCount - 1].srcFlags,                                      \
      info->pRegions[info->regionCount - 1].dstFlags, const VkCopyDeviceMemoryInfoKHR *info)                 \
    X(CmdUpdateMemoryKHR, flags, flags, const VkDeviceAddressRangeKHR *range, VkFlags flags,                 \
      VkDeviceSize size, const void *data)                                                                   \
    X(CmdFillMemoryKHR, flags, flags, const VkDeviceAddressRangeKHR *range, VkFlags flags, uint32_t word)    \
    X(CmdCopyQueryPoolResultsToMemoryKHR, flags, flags, VkQueryPool pool, uint32_t first, uint32_t count,    \
      const VkStridedDeviceAddressRangeKHR *range, VkFlags flags, VkQueryResultFlags result_flags)

static void note(const char *command, VkAddressCommandFlagsKHR first, VkAddressCommandFlagsKHR second)
{
    mock.address_command = command;
    mock.address_flags[0] = first;
    mock.address_flags[1] = second;
}

#define DEFINE(name, first_flags, second_flags, ...)                                                         \
    static VKAPI_ATTR void VKAPI_CALL name(VkCommandBuffer handle, __VA_ARGS__)                              \
    {                                                                                                        \
        note("vk" #name, first_flags, second_flags);                                                         \
    }
/* NOLINTBEGIN(misc-unused-parameters) */
COMMANDS(DEFINE)

static VKAPI_ATTR void VKAPI_CALL CmdWriteMarkerToMemoryAMD(VkCommandBuffer handle,
                                                            const VkMemoryMarkerInfoAMD *info)
{
    note("vkCmdWriteMarkerToMemoryAMD", info->dstFlags, info->dstFlags);
    mock.marker_stage = info->stage;
}

static VKAPI_ATTR void VKAPI_CALL CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    const VkMemoryRangeBarriersInfoKHR *ranges = info->pNext;
    if (ranges)
        mock.range_barrier = ranges->pMemoryRangeBarriers[ranges->memoryRangeBarrierCount - 1];
}
/* NOLINTEND(misc-unused-parameters) */

PFN_vkVoidFunction mock_address_command(const char *name)
{
#define FIND(function, ...) RETURN_IF_NAMED(function)
    COMMANDS(FIND)
    RETURN_IF_NAMED(CmdWriteMarkerToMemoryAMD)
    RETURN_IF_NAMED(CmdPipelineBarrier2)
    return NULL;
}
