/* What the device reports, and what happens at and beyond it. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "support/expect.h"

TEST(features_and_limits)
{
    skip_unless_layered();
    VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR};
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, .pNext = &maintenance};
    device_get_features(&addresses);
    assert_true(device.structure_features.accelerationStructure);
    assert_true(device.structure_features.accelerationStructureIndirectBuild);
    assert_false(device.structure_features.accelerationStructureHostCommands);
    assert_int_equal(device.structure_features.accelerationStructureCaptureReplay,
                     addresses.bufferDeviceAddressCaptureReplay);
    assert_true(maintenance.rayTracingMaintenance1);
    assert_false(maintenance.rayTracingPipelineTraceRaysIndirect2);

    assert_true(device.limits.maxGeometryCount >= (1u << 24) - 1);
    assert_true(device.limits.maxInstanceCount >= (1u << 24) - 1);
    assert_true(device.limits.maxPrimitiveCount >= (1u << 29) - 1);
    assert_true(device.limits.maxPerStageDescriptorAccelerationStructures >= 16);
    assert_in_range(device.limits.minAccelerationStructureScratchOffsetAlignment, 1, 256);
}

TEST(formats_are_offered_for_vertices_in_each_query_or_in_none)
{
    const VkFormat formats[] = {VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32_UINT};
    const VkFormatFeatureFlags bit = VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR;
    for (uint32_t i = 0; i < COUNT(formats); i++) {
        VkFormatProperties3 wide = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
        VkFormatProperties2 properties = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, .pNext = &wide};
        vkGetPhysicalDeviceFormatProperties2(device.physical, formats[i], &properties);
        assert_int_equal(properties.formatProperties.bufferFeatures & bit, i ? 0 : bit);
        assert_int_equal(wide.bufferFeatures & bit, i ? 0 : bit);
    }
}

static VKAPI_ATTR VkBool32 VKAPI_CALL count_line(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                 void *lines)
{
    (void)severity, (void)type;
    *(uint32_t *)lines += data->pMessageIdName && !strcmp(data->pMessageIdName, "Coppice");
    return VK_FALSE;
}

static const uint32_t *count_error_lines(void)
{
    uint32_t *lines = allocate(1, sizeof *lines);
    defer(destroy_messenger,
          create_messenger(VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, count_line, lines));
    return lines;
}

TEST(a_build_past_a_limit_logs_one_line_and_fails_the_command_buffer)
{
    skip_unless_layered();
    const uint32_t *lines = count_error_lines();
    const Geometry geometries[] = {terrain(2), instances(1)};
    const uint64_t limits[] = {device.limits.maxPrimitiveCount, device.limits.maxInstanceCount};
    for (uint32_t i = 0; i < COUNT(geometries); i++) {
        const Build planned = plan_build(describe(0, 1, &geometries[i]));
        planned.ranges[0].primitiveCount = (uint32_t)limits[i] + 1;
        VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        assert_int_equal(device_take_faults(), 0);
        record_builds(command_buffer, 1, &planned);
        /* The call is invalid on purpose, so validation may object to it. */
        device_take_faults();
        assert_true(vkEndCommandBuffer(command_buffer) < 0);
        assert_int_equal(*lines, i + 1);
    }
    expect_scene(built(terrain(2), 0));
}

static atomic_long live_allocations;
static atomic_bool out_of_memory;

/* Each allocation is preceded by its size and by its distance from the start of the block. */
static VKAPI_ATTR void *VKAPI_CALL counted_allocate(void *user, size_t size, size_t alignment,
                                                    VkSystemAllocationScope scope)
{
    (void)user, (void)scope;
    const size_t lead = alignment > 2 * sizeof size ? alignment : 2 * sizeof size;
    void *block;
    if (out_of_memory || posix_memalign(&block, lead, lead + size) != 0)
        return NULL;
    size_t *memory = (size_t *)block + lead / sizeof size;
    memory[-1] = size;
    memory[-2] = lead;
    live_allocations++;
    return memory;
}

static VKAPI_ATTR void VKAPI_CALL counted_free(void *user, void *memory)
{
    (void)user;
    if (!memory)
        return;
    live_allocations--;
    free((char *)memory - ((size_t *)memory)[-2]);
}

static VKAPI_ATTR void *VKAPI_CALL counted_reallocate(void *user, void *old, size_t size, size_t alignment,
                                                      VkSystemAllocationScope scope)
{
    void *memory = size ? counted_allocate(user, size, alignment, scope) : NULL;
    if (memory && old)
        memcpy(memory, old, size < ((size_t *)old)[-1] ? size : ((size_t *)old)[-1]);
    if (memory || !size)
        counted_free(user, old);
    return memory;
}

static const VkAllocationCallbacks counted = {
    .pfnAllocation = counted_allocate, .pfnReallocation = counted_reallocate, .pfnFree = counted_free};

TEST(the_applications_allocator_is_used_and_gets_everything_back)
{
    const long before = live_allocations;
    device_enter(&(DeviceOptions){.allocator = &counted});
    Structure *bottom = describe(ALLOW_COMPACTION, 1, (Geometry[]){terrain(30)});
    const Buffer storage = buffer_dirty("structure", sizes_of(bottom).accelerationStructureSize, 0);
    const long without_structure = live_allocations;
    create_in(bottom, storage);
    assert_true(live_allocations > without_structure);

    expect_scene(compacted(build(bottom)));
    device_leave();
    assert_int_equal(live_allocations, before);
}

TEST(no_memory_while_recording_logs_one_line_and_fails_the_command_buffer)
{
    skip_unless_layered();
    const long before = live_allocations;
    device_enter(&(DeviceOptions){.allocator = &counted});
    const uint32_t *lines = count_error_lines();
    Structure *bottom = describe(0, 1, (Geometry[]){terrain(30)});
    const Build planned = plan_build(bottom);
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    out_of_memory = true;
    record_builds(command_buffer, 1, &planned);
    out_of_memory = false;
    assert_int_equal(vkEndCommandBuffer(command_buffer), VK_ERROR_OUT_OF_HOST_MEMORY);
    assert_int_equal(*lines, 1);

    run_builds(1, &planned);
    expect_scene(bottom);
    device_leave();
    assert_int_equal(live_allocations, before);
}
