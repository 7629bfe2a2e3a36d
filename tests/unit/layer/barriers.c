/* Every call that carries a stage, an access or a usage, with a mock in the driver's place. The arguments are
 * static constants, so writing to one would crash. */
#include "unit.h"

#include "layer/device/device.h"
#include "layer/hook_lists.h"

#define BUILD VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR
#define READ VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR
#define WRITE VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR
#define ACCESSES .srcAccessMask = WRITE, .dstAccessMask = READ
#define MASKS .srcStageMask = BUILD, .dstStageMask = BUILD, ACCESSES

static const void *loader_table = &loader_table;
#define COMMANDS ((VkCommandBuffer)&loader_table)

/* How many stage masks and pairs of access masks have reached the driver, all of them translated. */
static unsigned stages_seen, accesses_seen;

static void see_stage(VkPipelineStageFlags2 stages)
{
    assert_int_equal(stages, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    stages_seen++;
}

static void see_accesses(VkAccessFlags2 source, VkAccessFlags2 destination)
{
    assert_int_equal(source, VK_ACCESS_SHADER_WRITE_BIT);
    assert_int_equal(destination, VK_ACCESS_SHADER_READ_BIT);
    accesses_seen++;
}

#define SEE_ACCESSES(barrier) see_accesses((barrier).srcAccessMask, (barrier).dstAccessMask)
#define SEE_MASKS(barrier)                                                                                   \
    (see_stage((barrier).srcStageMask), see_stage((barrier).dstStageMask), SEE_ACCESSES(barrier))

static void expect_seen(unsigned stages, unsigned accesses)
{
    assert_int_equal(stages_seen, stages);
    assert_int_equal(accesses_seen, accesses);
    stages_seen = accesses_seen = 0;
}

/* NOLINTBEGIN(misc-unused-parameters): the mocks have Vulkan's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void mock_barrier(VkCommandBuffer commands, VkPipelineStageFlags source,
                         VkPipelineStageFlags destination, VkDependencyFlags flags, uint32_t memory_count,
                         const VkMemoryBarrier *memory, uint32_t buffer_count,
                         const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                         const VkImageMemoryBarrier *images)
{
    see_stage(source);
    see_stage(destination);
    while (memory_count--)
        SEE_ACCESSES(memory[memory_count]);
    while (buffer_count--)
        SEE_ACCESSES(buffers[buffer_count]);
    while (image_count--)
        SEE_ACCESSES(images[image_count]);
}

static void mock_wait(VkCommandBuffer commands, uint32_t count, const VkEvent *events, VkFlags source,
                      VkFlags destination, uint32_t memory_count, const VkMemoryBarrier *memory,
                      uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                      const VkImageMemoryBarrier *images)
{
    mock_barrier(commands, source, destination, 0, memory_count, memory, buffer_count, buffers, image_count,
                 images);
}

static void mock_barrier2(VkCommandBuffer commands, const VkDependencyInfo *info)
{
    SEE_MASKS(*info->pMemoryBarriers);
    SEE_MASKS(*info->pBufferMemoryBarriers);
    SEE_MASKS(*info->pImageMemoryBarriers);
    const VkTensorDependencyInfoARM *tensors = info->pNext;
    if (tensors) {
        SEE_MASKS(tensors->pTensorMemoryBarriers[1]);
        SEE_MASKS(*(const VkTensorMemoryBarrierARM *)tensors->pNext);
    }
}

static void mock_set_event2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo *info)
{
    mock_barrier2(commands, info);
}

static void mock_wait2(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                       const VkDependencyInfo *infos)
{
    while (count--)
        mock_barrier2(commands, &infos[count]);
}

static void mock_event(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages)
{
    see_stage(stages);
}

static void mock_event2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2 stages)
{
    see_stage(stages);
}

static void mock_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                           uint32_t query)
{
    see_stage(stage);
}

static void mock_timestamp2(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkQueryPool pool,
                            uint32_t query)
{
    see_stage(stage);
}

static void mock_marker(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkBuffer buffer,
                        VkDeviceSize offset, uint32_t marker)
{
    see_stage(stage);
}

static void mock_marker2(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkBuffer buffer,
                         VkDeviceSize offset, uint32_t marker)
{
    see_stage(stage);
}

static VkResult mock_submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    see_stage(*infos[count - 1].pWaitDstStageMask);
    return VK_SUCCESS;
}

static VkResult mock_submit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    see_stage(infos[count - 1].pWaitSemaphoreInfos->stageMask);
    see_stage(infos[count - 1].pSignalSemaphoreInfos->stageMask);
    return VK_SUCCESS;
}

static VkResult mock_pass(VkDevice device, const VkRenderPassCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    SEE_MASKS(*info->pDependencies);
    return VK_SUCCESS;
}

static VkResult mock_pass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                           const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    SEE_MASKS(*info->pDependencies);
    SEE_MASKS(*(const VkMemoryBarrier2 *)info->pDependencies->pNext);
    return VK_SUCCESS;
}

static VkBufferUsageFlags usage_seen;

/* It fails, so that the layer keeps no record of the buffer. */
static VkResult mock_buffer(VkDevice device, const VkBufferCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    usage_seen = info->usage;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static void mock_requirements(VkDevice device, const VkDeviceBufferMemoryRequirements *info,
                              VkMemoryRequirements2 *requirements)
{
    usage_seen = info->pCreateInfo->usage;
    requirements->memoryRequirements.alignment = 16;
}

static const VkMemoryBarrier2 memory2 = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, MASKS};

static void barriers_and_events(void **state)
{
    static const VkMemoryBarrier memory = {ACCESSES};
    static const VkImageMemoryBarrier image = {ACCESSES};
    /* More than the layer has room for on its stack. */
    VkBufferMemoryBarrier buffers[1000];
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = (VkBufferMemoryBarrier){ACCESSES};

    CALL(barrier_hooks, vkCmdPipelineBarrier)
    (COMMANDS, BUILD, BUILD, 0, 1, &memory, 1000, buffers, 1, &image);
    expect_seen(2, 1002);
    CALL(barrier_hooks, vkCmdWaitEvents)(COMMANDS, 0, NULL, BUILD, BUILD, 1, &memory, 1, buffers, 1, &image);
    expect_seen(2, 3);
    assert_int_equal(buffers[0].srcAccessMask, WRITE);
    CALL(barrier_hooks, vkCmdSetEvent)(COMMANDS, VK_NULL_HANDLE, BUILD);
    CALL(barrier_hooks, vkCmdResetEvent)(COMMANDS, VK_NULL_HANDLE, BUILD);
    expect_seen(2, 0);
}

static void barriers_and_events_of_synchronization2(void **state)
{
    static const VkBufferMemoryBarrier2 buffer = {MASKS};
    static const VkImageMemoryBarrier2 image = {MASKS};
    static const VkDependencyInfo info = {
        VK_STRUCTURE_TYPE_DEPENDENCY_INFO, NULL, 0, 1, &memory2, 1, &buffer, 1, &image};

    CALL(barrier_hooks, vkCmdPipelineBarrier2)(COMMANDS, &info);
    CALL(barrier_hooks, vkCmdPipelineBarrier2KHR)(COMMANDS, &info);
    CALL(barrier_hooks, vkCmdSetEvent2)(COMMANDS, VK_NULL_HANDLE, &info);
    CALL(barrier_hooks, vkCmdWaitEvents2)(COMMANDS, 2, NULL, (VkDependencyInfo[]){info, info});
    expect_seen(5 * 6, 5 * 3);

    static const VkTensorMemoryBarrierARM tensors[] = {{VK_STRUCTURE_TYPE_TENSOR_MEMORY_BARRIER_ARM, MASKS},
                                                       {MASKS}};
    static const VkTensorDependencyInfoARM list = {VK_STRUCTURE_TYPE_TENSOR_DEPENDENCY_INFO_ARM, tensors, 2,
                                                   tensors};
    VkDependencyInfo with_tensors = info;
    with_tensors.pNext = &list;
    CALL(barrier_hooks, vkCmdPipelineBarrier2)(COMMANDS, &with_tensors);
    expect_seen(10, 5);
    CALL(barrier_hooks, vkCmdResetEvent2)(COMMANDS, VK_NULL_HANDLE, BUILD);
    expect_seen(1, 0);
}

static void timestamps_and_markers(void **state)
{
    CALL(timestamp_hooks, vkCmdWriteTimestamp)(COMMANDS, BUILD, VK_NULL_HANDLE, 0);
    CALL(timestamp_hooks, vkCmdWriteTimestamp2)(COMMANDS, BUILD, VK_NULL_HANDLE, 0);
    CALL(timestamp_hooks, vkCmdWriteBufferMarkerAMD)(COMMANDS, BUILD, VK_NULL_HANDLE, 0, 0);
    CALL(timestamp_hooks, vkCmdWriteBufferMarker2AMD)(COMMANDS, BUILD, VK_NULL_HANDLE, 0, 0);
    expect_seen(4, 0);
}

static void submissions(void **state)
{
    static const VkPipelineStageFlags stage = BUILD;
    static const VkSubmitInfo infos[2] = {[1] = {.waitSemaphoreCount = 1, .pWaitDstStageMask = &stage}};
    static const VkSemaphoreSubmitInfo semaphore = {.stageMask = BUILD};
    static const VkSubmitInfo2 infos2[2] = {[1] = {.waitSemaphoreInfoCount = 1,
                                                   .pWaitSemaphoreInfos = &semaphore,
                                                   .signalSemaphoreInfoCount = 1,
                                                   .pSignalSemaphoreInfos = &semaphore}};
    CALL(queue_hooks, vkQueueSubmit)((VkQueue)&loader_table, 2, infos, VK_NULL_HANDLE);
    CALL(queue_hooks, vkQueueSubmit2)((VkQueue)&loader_table, 2, infos2, VK_NULL_HANDLE);
    expect_seen(3, 0);
}

static void subpass_dependencies(void **state)
{
    static const VkSubpassDependency dependency = {MASKS};
    static const VkSubpassDependency2 dependency2 = {.pNext = &memory2, MASKS};
    static const VkRenderPassCreateInfo info = {.dependencyCount = 1, .pDependencies = &dependency};
    static const VkRenderPassCreateInfo2 info2 = {.dependencyCount = 1, .pDependencies = &dependency2};
    CALL(render_pass_hooks, vkCreateRenderPass)((VkDevice)&loader_table, &info, NULL, NULL);
    CALL(render_pass_hooks, vkCreateRenderPass2)((VkDevice)&loader_table, &info2, NULL, NULL);
    expect_seen(6, 3);
}

static void buffer_usages(void **state)
{
    enum {
        OTHER = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
        TRANSLATED = OTHER | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT
    };
    static const struct {
        VkBufferCreateInfo info;
        VkBufferUsageFlags usage;
        VkDeviceSize alignment;
    } cases[] = {
        {{.usage = OTHER | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR}, TRANSLATED, 256},
        {{.usage = OTHER | VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR},
         TRANSLATED,
         16},
        {{.usage = OTHER}, OTHER, 16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CALL(buffer_hooks, vkCreateBuffer)((VkDevice)&loader_table, &cases[i].info, NULL, NULL);
        assert_int_equal(usage_seen, cases[i].usage);
        usage_seen = 0;
        const VkDeviceBufferMemoryRequirements info = {.pCreateInfo = &cases[i].info};
        VkMemoryRequirements2 requirements;
        CALL(buffer_hooks, vkGetDeviceBufferMemoryRequirements)
        ((VkDevice)&loader_table, &info, &requirements);
        assert_int_equal(usage_seen, cases[i].usage);
        assert_int_equal(requirements.memoryRequirements.alignment, cases[i].alignment);
    }
}
/* NOLINTEND(misc-unused-parameters) */

int main(void)
{
    static Instance instance;
    static Device device = {
        .instance = &instance,
        .next =
            {
                .CmdPipelineBarrier = mock_barrier,
                .CmdPipelineBarrier2 = mock_barrier2,
                .CmdSetEvent = mock_event,
                .CmdSetEvent2 = mock_set_event2,
                .CmdResetEvent = mock_event,
                .CmdResetEvent2 = mock_event2,
                .CmdWaitEvents = mock_wait,
                .CmdWaitEvents2 = mock_wait2,
                .CmdWriteTimestamp = mock_timestamp,
                .CmdWriteTimestamp2 = mock_timestamp2,
                .CmdWriteBufferMarker = mock_marker,
                .CmdWriteBufferMarker2 = mock_marker2,
                .QueueSubmit = mock_submit,
                .QueueSubmit2 = mock_submit2,
                .CreateRenderPass = mock_pass,
                .CreateRenderPass2 = mock_pass2,
                .CreateBuffer = mock_buffer,
                .GetDeviceBufferMemoryRequirements = mock_requirements,
            },
    };
    registry_add(&loader_table, &device);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(barriers_and_events),    cmocka_unit_test(barriers_and_events_of_synchronization2),
        cmocka_unit_test(timestamps_and_markers), cmocka_unit_test(submissions),
        cmocka_unit_test(subpass_dependencies),   cmocka_unit_test(buffer_usages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
