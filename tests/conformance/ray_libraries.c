/* Libraries of ray tracing pipelines, and group handles. */
#include "support/probe.h"

#define LIBRARY VK_PIPELINE_CREATE_LIBRARY_BIT_KHR

/* So many of the probe's groups, and then those of the libraries. */
static VkPipeline probe_part(VkPipelineCreateFlags flags, uint32_t first, uint32_t count,
                             uint32_t library_count, const VkPipeline *libraries)
{
    return ray_pipeline(
        with_libraries(describe_pipeline(1, count, probe_groups() + first), flags, library_count, libraries));
}

/* The first groups of `pipeline` have the handles that `whole` has from `first` on. */
static void expect_handles(VkPipeline pipeline, VkPipeline whole, uint32_t first, uint32_t count)
{
    const SbtRecord *found = sbt_records(pipeline, count),
                    *wanted = sbt_records(whole, first + count) + first;
    for (uint32_t i = 0; i < count; i++)
        assert_memory_equal(found[i].handle, wanted[i].handle, HANDLE_SIZE);
}

/* The handles of the probe's groups follow from their shaders alone. */
static void expect_usual_handles(VkPipeline pipeline)
{
    if (device.layered)
        expect_handles(pipeline, shared_probe(), 0, PROBE_GROUPS);
}

TEST(a_pipelines_own_groups_come_before_those_of_its_nested_libraries)
{
    use_ray_device();
    const VkPipeline inner[] = {probe_part(LIBRARY, TRIANGLE_GROUP, 1, 0, NULL),
                                probe_part(LIBRARY, AABB_GROUP, 2, 0, NULL)};
    const VkPipeline outer[] = {probe_part(LIBRARY, TAGGED_MISS_GROUP, 1, COUNT(inner), inner),
                                probe_part(LIBRARY, CALLABLE_GROUP, 1, 0, NULL)};
    VkPipeline pipeline = probe_part(0, RAYGEN_GROUP, 2, COUNT(outer), outer);
    expect_probe_runs(pipeline);
    expect_usual_handles(pipeline);
}

/* Its modules are destroyed before it is returned. */
static VkPipeline library_without_modules(void)
{
    VkPipeline library;
    begin_scope();
    const VkRayTracingPipelineCreateInfoKHR info = with_libraries(describe_probe(), LIBRARY, 0, NULL);
    CHECK(try_ray_pipelines(VK_NULL_HANDLE, 1, &info, &library));
    end_scope();
    return library;
}

TEST(a_library_outlives_its_modules_and_is_all_of_a_pipeline)
{
    use_ray_device();
    VkPipeline library = library_without_modules();
    OWN(vkDestroyPipeline, library);
    expect_probe_runs(probe_part(0, 0, 0, 1, &library));
}

/* The specification asks that libraries be kept, but programs destroy them. */
TEST(a_library_outlives_the_library_that_it_was_made_from)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    use_ray_device();
    VkPipeline inner = library_without_modules();
    VkPipeline outer = probe_part(LIBRARY, 0, 0, 1, &inner);
    vkDestroyPipeline(device.handle, inner, NULL);
    expect_probe_runs(probe_part(0, 0, 0, 1, &outer));
}

TEST(a_librarys_handles_hold_in_each_pipeline_that_links_it)
{
    skip_unless(!validation_is_above() || validation_knows(240),
                "this validation layer predates library handles");
    const char *extension = VK_EXT_PIPELINE_LIBRARY_GROUP_HANDLES_EXTENSION_NAME;
    REQUIRE(!device.layered || device_has_extension(extension), "%s is not offered", extension);
    device_push_with((DeviceOptions){.ray_pipelines = true, .extensions = EXTENSIONS(extension)},
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_LIBRARY_GROUP_HANDLES_FEATURES_EXT);
    VkPipeline inner = probe_part(LIBRARY, TRIANGLE_GROUP, PROBE_GROUPS - TRIANGLE_GROUP, 0, NULL);
    VkPipeline outer = probe_part(LIBRARY, MISS_GROUP, 2, 1, &inner);
    VkPipeline pipeline = probe_part(0, RAYGEN_GROUP, 1, 1, &outer);
    expect_handles(inner, pipeline, TRIANGLE_GROUP, PROBE_GROUPS - TRIANGLE_GROUP);
    expect_handles(outer, pipeline, MISS_GROUP, PROBE_GROUPS - MISS_GROUP);
}

TEST(handles_differ_from_group_to_group_and_come_in_any_range)
{
    use_ray_device();
    const SbtRecord *records = sbt_records(shared_probe(), PROBE_GROUPS);
    for (uint32_t i = 0; i < PROBE_GROUPS; i++)
        for (uint32_t j = 0; j < i; j++)
            assert_memory_not_equal(records[i].handle, records[j].handle, HANDLE_SIZE);

    uint8_t handles[4][HANDLE_SIZE] = {0};
    handles[3][0] = 0x5A;
    CHECK(DEVICE_FUNCTION(vkGetRayTracingShaderGroupHandlesKHR)(device.handle, shared_probe(), 2, 3,
                                                                3 * sizeof *handles, handles));
    for (uint32_t i = 0; i < 3; i++)
        assert_memory_equal(handles[i], records[2 + i].handle, HANDLE_SIZE);
    assert_int_equal(handles[3][0], 0x5A);
}

TEST(a_table_from_one_instance_is_replayed_in_another)
{
    use_ray_device();
    skip_unless(device.ray_pipeline_features.rayTracingPipelineShaderGroupHandleCaptureReplay,
                "no capture and replay of handles");
    const VkPipelineCreateFlags replayable =
        VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
    VkRayTracingPipelineCreateInfoKHR info = describe_probe();
    info.flags = replayable;
    VkPipeline original = ray_pipeline(info);
    const SbtRecord *records = sbt_records(original, PROBE_GROUPS);
    const size_t size = ray_pipeline_properties().shaderGroupHandleCaptureReplaySize;
    uint8_t *captured = allocate(PROBE_GROUPS, size);
    CHECK(DEVICE_FUNCTION(vkGetRayTracingCaptureReplayShaderGroupHandlesKHR)(
        device.handle, original, 0, PROBE_GROUPS, PROBE_GROUPS * size, captured));

    device_push(&(DeviceOptions){.ray_pipelines = true});
    info = describe_probe();
    VkRayTracingShaderGroupCreateInfoKHR *groups = duplicate(info.pGroups, PROBE_GROUPS * sizeof *groups);
    for (uint32_t i = 0; i < PROBE_GROUPS; i++)
        groups[i].pShaderGroupCaptureReplayHandle = captured + i * size;
    info.pGroups = groups;
    info.flags = replayable;
    Launch launch = plan_probe(ray_pipeline(info));
    launch.sbt = sbt_of(PROBE_GROUPS, records);
    expect_probe_logs(run_launch(&launch));
}

TEST(a_library_takes_a_name_and_private_data)
{
    device_push_with((DeviceOptions){.ray_pipelines = true},
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES);
    const uint64_t library = (uint64_t)probe_part(LIBRARY, MISS_GROUP, 1, 0, NULL);
    const VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                                VK_OBJECT_TYPE_PIPELINE, library, "a name"};
    CHECK(DEVICE_FUNCTION(vkSetDebugUtilsObjectNameEXT)(device.handle, &name));
    const VkPrivateDataSlotCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(device.handle, &info, NULL, &slot));
    OWN(vkDestroyPrivateDataSlot, slot);
    CHECK(vkSetPrivateData(device.handle, VK_OBJECT_TYPE_PIPELINE, library, slot, 7));
    uint64_t value = 0;
    vkGetPrivateData(device.handle, VK_OBJECT_TYPE_PIPELINE, library, slot, &value);
    assert_int_equal(value, 7);
}
