/* VK_KHR_device_address_commands. */
#include "support/mock.h"

#include <stdlib.h>

#define EXTENSION VK_KHR_DEVICE_ADDRESS_COMMANDS_EXTENSION_NAME
#define FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR
#define COMPACTED_SIZE VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR

enum {
    BOUND = VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR,
    STORAGE = VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR,
    UNKNOWN = VK_ADDRESS_COMMAND_UNKNOWN_STORAGE_BUFFER_USAGE_BIT_KHR,
};

/* It asks the driver itself, so that hiding the extension would fail the tests and not skip them. */
static VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR *address_features(void)
{
    skip_unless(validation_knows(346), "this validation layer predates " EXTENSION);
    device_push(&(DeviceOptions){.without_layer = true});
    const bool driver_has_it = device_has_extension(EXTENSION);
    device_pop();
    skip_unless(driver_has_it, "the driver lacks " EXTENSION);
    assert_true(device_has_extension(EXTENSION));

    VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR *features = allocate(1, sizeof *features);
    features->sType = FEATURES;
    device_get_features(features);
    assert_true(features->deviceAddressCommands);
    return features;
}

static DeviceOptions address_options(void)
{
    static const char *const extensions[] = {EXTENSION, NULL};
    return (DeviceOptions){.extensions = extensions, .features = address_features()};
}

static void push_address_device(void)
{
    const DeviceOptions options = address_options();
    device_push(&options);
}

static void push_noting_device(bool without_ray_tracing)
{
    skip_unless_layered();
    skip_unless(!getenv("COPPICE_TEST_VALIDATION"), "validation objects to commands on no memory");
    DeviceOptions options = address_options();
    options.without_ray_tracing = without_ray_tracing;
    push_mock_device(&(MockDriver){.notes_address_commands = true}, options);
}

static AccelStruct *built_at_address(Geometry geometry, bool generic)
{
    AccelStruct *accel_struct = describe(0, 1, &geometry);
    accel_struct->storage = buffer_create("structure", sizes_of(accel_struct).accelerationStructureSize, 0);
    const VkAccelerationStructureCreateInfo2KHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_2_KHR,
        .addressRange = {accel_struct->storage.address, accel_struct->storage.size},
        .addressFlags = STORAGE,
        .type = generic ? VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR : accel_struct->type,
    };
    CHECK(DEVICE_FUNCTION(vkCreateAccelerationStructure2KHR)(device.handle, &info, NULL,
                                                             &accel_struct->handle));
    OWN(device.DestroyAccelerationStructureKHR, accel_struct->handle);
    const VkAccelerationStructureDeviceAddressInfoKHR address = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, accel_struct->handle};
    accel_struct->address = device.GetAccelerationStructureDeviceAddressKHR(device.handle, &address);
    return build(accel_struct);
}

TEST(a_blas_and_a_tlas_are_created_at_addresses)
{
    push_address_device();
    const AccelStruct *blas = built_at_address(terrain(50), false);
    expect_scene(built_at_address(scattered_instances(5, blas), false));
    expect_scene(built_at_address(scattered_instances(3, blas), true));
}

TEST(query_results_are_copied_to_an_address)
{
    enum {
        QUERY_COUNT = 150,
        FIRST = 1,
        COPIED = QUERY_COUNT - FIRST,
        STRIDE = 24,
        SIZE = COPIED * STRIDE,
    };
    push_address_device();
    const AccelStruct *blases[] = {built(terrain(10), ALLOW_COMPACTION),
                                   built(terrain(100), ALLOW_COMPACTION)};
    const uint64_t sizes[] = {property(blases[0], COMPACTED_SIZE), property(blases[1], COMPACTED_SIZE)};
    VkAccelerationStructureKHR handles[QUERY_COUNT];
    for (uint32_t i = 0; i < QUERY_COUNT; i++)
        handles[i] = blases[i % 2]->handle;
    VkQueryPool pool = query_pool(COMPACTED_SIZE, QUERY_COUNT);
    vkCmdResetQueryPool(commands(), pool, 0, QUERY_COUNT);
    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), QUERY_COUNT, handles, COMPACTED_SIZE, pool,
                                                       0);

    for (size_t width = 4; width <= 8; width += 4) {
        for (size_t value_count = 1; value_count <= 2; value_count++) {
            context("%zu values of %zu bytes", value_count, width);
            uint8_t *expected = memset(allocate(1, SIZE), 0xA5, SIZE);
            const Buffer results = buffer_with_data("query results", expected, SIZE, (uint32_t)width);
            DEVICE_FUNCTION(vkCmdCopyQueryPoolResultsToMemoryKHR)
            (commands(), pool, FIRST, COPIED,
             &(VkStridedDeviceAddressRangeKHR){results.address, SIZE, STRIDE}, STORAGE,
             VK_QUERY_RESULT_WAIT_BIT | (width == 8 ? VK_QUERY_RESULT_64_BIT : 0) |
                 (value_count == 2 ? VK_QUERY_RESULT_WITH_AVAILABILITY_BIT : 0));
            for (size_t i = 0; i < COPIED; i++) {
                const uint64_t values[] = {sizes[(FIRST + i) % 2], 1};
                for (size_t value = 0; value < value_count; value++)
                    memcpy(expected + i * STRIDE + value * width, &values[value], width);
            }
            assert_memory_equal(buffer_read(results), expected, SIZE);
        }
    }
}

static void begin_condition_at_address(uint32_t value)
{
    VkBuffer buffer =
        buffer_unbound(4,
                       VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                           VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                       0, NULL);
    buffer_bind(buffer, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, NULL);
    vkCmdFillBuffer(transfers(), buffer, 0, 4, value);
    const VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer};
    const VkConditionalRenderingBeginInfo2EXT info = {
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_2_EXT,
        .addressRange = {device.GetBufferDeviceAddressKHR(device.handle, &address), 4},
    };
    DEVICE_FUNCTION(vkCmdBeginConditionalRendering2EXT)(commands(), &info);
}

TEST(a_build_ignores_a_condition_at_an_address_and_leaves_it_active)
{
    skip_on_native_lavapipe("it crashes in a build under a false condition");
    VkPhysicalDeviceConditionalRenderingFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT, address_features(), VK_TRUE,
        VK_FALSE};
    device_push(
        &(DeviceOptions){.extensions = EXTENSIONS(EXTENSION, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME),
                         .features = &features});
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    for (uint32_t value = 0; value <= 1; value++) {
        context("a condition of %u", value);
        AccelStruct *blas = describe(0, 1, (Geometry[]){scattered_triangles(20)});
        const Build planned = plan_build(blas);
        buffer_write(scene->trace.reports, allocate(1, scene->trace.reports.size));
        bind_shader(array_shader(), scene, bound);
        /* This earlier one must not come back. */
        begin_false_condition(commands());
        DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands());

        begin_condition_at_address(value);
        record_builds(commands(), 1, &planned);
        dispatch_rays();
        DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands());
        expect_tlas_hits(scene, value ? (const int[]){0, 1, 2} : (const int[]){NO_TLAS, NO_TLAS, NO_TLAS});
        expect_scene(blas);
    }
}

TEST(the_masks_of_range_barriers_and_markers_are_translated)
{
    push_noting_device(false);
    const VkMemoryRangeBarrierKHR barriers[2] = {
        [1] = {
            .sType = VK_STRUCTURE_TYPE_MEMORY_RANGE_BARRIER_KHR,
            .srcStageMask = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
            .srcAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
            .dstStageMask = VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR,
            .dstAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR,
            .addressRange = {4096, 256},
        }};
    const VkMemoryRangeBarriersInfoKHR ranges = {VK_STRUCTURE_TYPE_MEMORY_RANGE_BARRIERS_INFO_KHR, NULL,
                                                 COUNT(barriers), barriers};
    vkCmdPipelineBarrier2(commands(),
                          &(VkDependencyInfo){.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .pNext = &ranges});
    assert_int_equal(mock.range_barrier.srcStageMask, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT);
    assert_int_equal(mock.range_barrier.srcAccessMask, VK_ACCESS_2_SHADER_WRITE_BIT);
    assert_int_equal(mock.range_barrier.dstStageMask, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT);
    assert_int_equal(mock.range_barrier.dstAccessMask, VK_ACCESS_2_SHADER_READ_BIT);
    assert_int_equal(mock.range_barrier.addressRange.address, 4096);
    assert_int_equal(mock.range_barrier.addressFlags, UNKNOWN);
    assert_true(ranges.pMemoryRangeBarriers == barriers && !barriers[1].addressFlags);

    const VkMemoryMarkerInfoAMD marker = {.sType = VK_STRUCTURE_TYPE_MEMORY_MARKER_INFO_AMD,
                                          .stage = barriers[1].srcStageMask};
    DEVICE_FUNCTION(vkCmdWriteMarkerToMemoryAMD)(commands(), &marker);
    assert_int_equal(mock.marker_stage, VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT);
}

static void expect_noted(const char *command, VkAddressCommandFlagsKHR flags)
{
    context("%s", command);
    assert_string_equal(mock.address_command, command);
    assert_int_equal(mock.address_flags[0], flags);
    assert_int_equal(mock.address_flags[1], flags);
}

#define EXPECT_FLAGS(seen, command, ...)                                                                     \
    (DEVICE_FUNCTION(command)(commands(), __VA_ARGS__), expect_noted(#command, seen))

static void expect_flags_of_draws(VkAddressCommandFlagsKHR given, VkAddressCommandFlagsKHR seen)
{
    const VkDrawIndirect2InfoKHR draw = {.addressFlags = given};
    const VkDrawIndirectCount2InfoKHR counted = {.addressFlags = given, .countAddressFlags = given};
    const VkBindVertexBuffer3InfoKHR vertices[] = {{.addressFlags = given}, {.addressFlags = given}};
    const VkBindTransformFeedbackBuffer2InfoEXT feedback[] = {{.addressFlags = given},
                                                              {.addressFlags = given}};
    EXPECT_FLAGS(seen, vkCmdBindIndexBuffer3KHR, &(VkBindIndexBuffer3InfoKHR){.addressFlags = given});
    EXPECT_FLAGS(seen, vkCmdBindVertexBuffers3KHR, 0, COUNT(vertices), vertices);
    EXPECT_FLAGS(seen, vkCmdBeginConditionalRendering2EXT,
                 &(VkConditionalRenderingBeginInfo2EXT){.addressFlags = given});
    EXPECT_FLAGS(seen, vkCmdDispatchIndirect2KHR, &(VkDispatchIndirect2InfoKHR){.addressFlags = given});
    EXPECT_FLAGS(seen, vkCmdDrawIndirect2KHR, &draw);
    EXPECT_FLAGS(seen, vkCmdDrawIndexedIndirect2KHR, &draw);
    EXPECT_FLAGS(seen, vkCmdDrawMeshTasksIndirect2EXT, &draw);
    EXPECT_FLAGS(seen, vkCmdDrawIndirectCount2KHR, &counted);
    EXPECT_FLAGS(seen, vkCmdDrawIndexedIndirectCount2KHR, &counted);
    EXPECT_FLAGS(seen, vkCmdDrawMeshTasksIndirectCount2EXT, &counted);
    EXPECT_FLAGS(seen, vkCmdDrawIndirectByteCount2EXT, 1, 0, feedback, 0, 4);
    EXPECT_FLAGS(seen, vkCmdBindTransformFeedbackBuffers2EXT, 0, COUNT(feedback), feedback);
    EXPECT_FLAGS(seen, vkCmdBeginTransformFeedback2EXT, 0, COUNT(feedback), feedback);
    EXPECT_FLAGS(seen, vkCmdEndTransformFeedback2EXT, 0, COUNT(feedback), feedback);
    EXPECT_FLAGS(0, vkCmdBeginTransformFeedback2EXT, 0, COUNT(feedback), NULL);
}

static void expect_flags_of_transfers(VkAddressCommandFlagsKHR given, VkAddressCommandFlagsKHR seen)
{
    const VkDeviceAddressRangeKHR range = {4096, 4};
    const VkDeviceMemoryCopyKHR regions[2] = {[1] = {.srcFlags = given, .dstFlags = given}};
    const VkDeviceMemoryImageCopyKHR texels[] = {{.addressFlags = given}, {.addressFlags = given}};
    const VkCopyDeviceMemoryInfoKHR copy = {.regionCount = COUNT(regions), .pRegions = regions};
    const VkCopyDeviceMemoryImageInfoKHR image = {.regionCount = COUNT(texels), .pRegions = texels};
    EXPECT_FLAGS(seen, vkCmdCopyMemoryKHR, &copy);
    EXPECT_FLAGS(seen, vkCmdCopyMemoryToImageKHR, &image);
    EXPECT_FLAGS(seen, vkCmdCopyImageToMemoryKHR, &image);
    EXPECT_FLAGS(seen, vkCmdUpdateMemoryKHR, &range, given, 4, "abc");
    EXPECT_FLAGS(seen, vkCmdFillMemoryKHR, &range, given, 0);
    EXPECT_FLAGS(seen, vkCmdWriteMarkerToMemoryAMD, &(VkMemoryMarkerInfoAMD){.dstFlags = given});
    EXPECT_FLAGS(seen, vkCmdCopyQueryPoolResultsToMemoryKHR, query_pool(VK_QUERY_TYPE_TIMESTAMP, 1), 0, 1,
                 &(VkStridedDeviceAddressRangeKHR){0}, given, 0);
}

TEST(no_range_denies_the_storage_usage_that_the_layer_adds)
{
    static const VkAddressCommandFlagsKHR given_and_seen[][2] = {
        {0, UNKNOWN}, {BOUND, BOUND | UNKNOWN}, {UNKNOWN, UNKNOWN}, {BOUND | STORAGE, BOUND | STORAGE}};
    push_noting_device(false);
    for (uint32_t i = 0; i < COUNT(given_and_seen); i++) {
        expect_flags_of_draws(given_and_seen[i][0], given_and_seen[i][1]);
        expect_flags_of_transfers(given_and_seen[i][0], given_and_seen[i][1]);
    }
}

TEST(a_device_without_ray_tracing_keeps_its_flags)
{
    push_noting_device(true);
    expect_flags_of_draws(BOUND, BOUND);
    expect_flags_of_transfers(BOUND, BOUND);
}
