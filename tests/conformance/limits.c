/* What the device reports, and what happens at and beyond it. */
#include "support/expect.h"

TEST(features_and_limits)
{
    skip_unless_layered();
    VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR};
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, .pNext = &maintenance};
    device_get_features(&addresses);
    assert_true(device.accel_struct_features.accelerationStructure);
    assert_true(device.accel_struct_features.accelerationStructureIndirectBuild);
    assert_false(device.accel_struct_features.accelerationStructureHostCommands);
    assert_int_equal(device.accel_struct_features.accelerationStructureCaptureReplay,
                     addresses.bufferDeviceAddressCaptureReplay);
    assert_true(maintenance.rayTracingMaintenance1);
    assert_true(maintenance.rayTracingPipelineTraceRaysIndirect2);

    assert_true(device.limits.maxGeometryCount >= (1u << 24) - 1);
    assert_true(device.limits.maxInstanceCount >= (1u << 24) - 1);
    assert_true(device.limits.maxPrimitiveCount >= (1u << 29) - 1);
    assert_true(device.limits.maxPerStageDescriptorAccelerationStructures >= 16);
    assert_in_range(device.limits.minAccelerationStructureScratchOffsetAlignment, 1, 256);
}

TEST(format_properties_2_and_3_agree_on_vertex_formats)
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
        assert_int_equal(device_take_errors(), 0);
        record_builds(command_buffer, 1, &planned);
        /* The call is invalid on purpose, so validation may object to it. */
        device_take_errors();
        assert_true(vkEndCommandBuffer(command_buffer) < 0);
        assert_int_equal(*lines, i + 1);
    }
    expect_scene(built(terrain(2), 0));
}

TEST(a_null_address_logs_one_line_and_fails_the_command_buffer)
{
    skip_unless_layered();
    const uint32_t *lines = count_error_lines();
    const AccelStruct *source = built(terrain(2), 0);
    for (uint32_t i = 0; i < 4; i++) {
        context("case %u", i);
        Build planned = plan_build(describe(0, 1, (Geometry[]){terrain(2)}));
        VkAccelerationStructureGeometryKHR geometry =
            planned.info.pGeometries ? *planned.info.pGeometries : **planned.info.ppGeometries;
        geometry.geometry.triangles.vertexData.deviceAddress *= i != 0;
        planned.info.pGeometries = &geometry;
        planned.info.ppGeometries = NULL;
        planned.info.scratchData.deviceAddress *= i != 1;
        VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        assert_int_equal(device_take_errors(), 0);
        if (i < 2)
            record_builds(command_buffer, 1, &planned);
        else if (i == 2)
            record_serialize(command_buffer, source, (Buffer){0});
        else
            device.CmdCopyMemoryToAccelerationStructureKHR(
                command_buffer, &(VkCopyMemoryToAccelerationStructureInfoKHR){
                                    .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
                                    .dst = source->handle,
                                    .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR});
        device_take_errors(); /* The call is invalid on purpose. */
        assert_true(vkEndCommandBuffer(command_buffer) < 0);
        assert_int_equal(*lines, i + 1);
    }
}
