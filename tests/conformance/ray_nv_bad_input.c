/* The mistakes with VK_NV_ray_tracing that the layer forgives, and those that it refuses. */
#include "support/nv_scene.h"

#include <string.h>

static const char *push_device_for_bad_input(void)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    push_nv_device(nv_only());
    return save_latest_message();
}

TEST(the_struct_for_requirements_may_be_uninitialized)
{
    push_device_for_bad_input();
    VkAccelerationStructureNV tlas = nv_unbound(nv_tlas_info(0, 1), 0);
    const VkAccelerationStructureMemoryRequirementsInfoNV info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_INFO_NV, NULL,
        VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_OBJECT_NV, tlas};
    VkMemoryRequirements2 requirements;
    memset(&requirements, 0xCC, sizeof requirements);
    DEVICE_FUNCTION(vkGetAccelerationStructureMemoryRequirementsNV)(device.handle, &info, &requirements);
    assert_int_equal(requirements.memoryRequirements.size, NV_OBJECT_SIZE(tlas));
}

/* The guard bytes around memory and scratch show whether the reported sizes sufficed. */
static void expect_builds_with_other_flags(VkFlags flags)
{
    push_device_for_bad_input();
    const NvTracer *tracer = nv_tracer();
    const VkGeometryNV near = nv_triangles(3000, 1), far = nv_triangles(3000, 2);
    VkAccelerationStructureNV blas = nv_create(nv_blas_info(0, 1, &near), 0);
    nv_record_build(nv_blas_info(flags, 1, &near), (Buffer){0}, blas, VK_NULL_HANDLE);
    const bool updates = flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_NV;
    if (updates)
        nv_record_build(nv_blas_info(flags, 1, &far), (Buffer){0}, blas, blas);

    VkAccelerationStructureInstanceNV instances[NV_CELLS];
    for (uint32_t i = 0; i < NV_CELLS; i++)
        instances[i] = nv_instance(blas, i * NV_CELLS);
    VkAccelerationStructureNV tlas = nv_create(nv_tlas_info(0, NV_CELLS), 0);
    nv_record_build(nv_tlas_info(flags, NV_CELLS), nv_instances(NV_CELLS, instances), tlas, VK_NULL_HANDLE);
    expect_nv_triangles(nv_trace(tracer, tlas), NV_CELLS, updates ? 2 : 1);
}

TEST(only_the_build_prefers_fast_traces)
{
    expect_builds_with_other_flags(VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_NV);
}

TEST(only_the_build_asks_for_low_memory)
{
    expect_builds_with_other_flags(VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_NV);
}

TEST(only_the_build_allows_updates)
{
    expect_builds_with_other_flags(VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_NV);
}

TEST(a_miss_shader_as_closest_hit_shader_is_ignored_with_a_warning)
{
    const char *message = push_device_for_bad_input();
    NvTracer *tracer = nv_tracer_describe((BindingOptions){0});
    VkRayTracingShaderGroupCreateInfoNV *groups =
        duplicate(tracer->info.pGroups, tracer->info.groupCount * sizeof *groups);
    groups[4].closestHitShader = groups[1].generalShader;
    tracer->info.pGroups = groups;
    nv_tracer_finish(tracer);
    assert_non_null(strstr(message, "group 4 is a miss shader"));
    expect_nv_triangles(nv_trace(tracer, nv_scene_of(2, 1)), 2, 1);
}

static VkResult try_create(VkAccelerationStructureInfoNV info)
{
    const VkAccelerationStructureCreateInfoNV create_info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_NV, .info = info};
    VkAccelerationStructureNV created;
    return DEVICE_FUNCTION(vkCreateAccelerationStructureNV)(device.handle, &create_info, NULL, &created);
}

TEST(bad_objects_are_refused_with_the_cause)
{
    const char *message = push_device_for_bad_input();
    VkAccelerationStructureInfoNV generic = nv_tlas_info(0, 1);
    generic.type = VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR;
    expect_nv_refusal(try_create(generic), message, "neither TOP_LEVEL");
    expect_nv_refusal(try_create(nv_tlas_info(0, 1 << 24)), message, "maxInstanceCount");
    expect_nv_refusal(try_create(nv_blas_info(0, 1, NULL)), message, "pGeometries");
    VkGeometryNV geometries[] = {nv_triangles(1, 0), nv_triangles(1, 0)};
    geometries[0].geometry.triangles.vertexCount = 3u << 29;
    expect_nv_refusal(try_create(nv_blas_info(0, 1, geometries)), message, "maxTriangleCount");
    geometries[1].geometryType = VK_GEOMETRY_TYPE_AABBS_NV;
    expect_nv_refusal(try_create(nv_blas_info(0, 2, geometries)), message, "neither all triangles");

    const PFN_vkBindAccelerationStructureMemoryNV bind = DEVICE_FUNCTION(vkBindAccelerationStructureMemoryNV);
    const PFN_vkGetAccelerationStructureHandleNV get_handle =
        DEVICE_FUNCTION(vkGetAccelerationStructureHandleNV);
    VkAccelerationStructureNV tlas = nv_unbound(nv_tlas_info(0, 1), 0);
    VkBindAccelerationStructureMemoryInfoNV memory = nv_memory_for(tlas), misaligned = memory;
    misaligned.memoryOffset -= 64;
    uint64_t handle;
    expect_nv_refusal(get_handle(device.handle, tlas, sizeof handle, &handle), message, "has no memory");
    expect_nv_refusal(bind(device.handle, 1, &misaligned), message, "not aligned");
    CHECK(bind(device.handle, 1, &memory));
    expect_nv_refusal(bind(device.handle, 1, &memory), message, "has memory already");
    expect_nv_refusal(get_handle(device.handle, tlas, 4, &handle), message, "dataSize");
    DEVICE_FUNCTION(vkDestroyAccelerationStructureNV)(device.handle, VK_NULL_HANDLE, NULL);
}

TEST(bad_builds_fail_their_command_buffer_with_the_cause)
{
    const char *message = push_device_for_bad_input();
    const VkAccelerationStructureInfoNV info =
        nv_tlas_info(VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_NV, 1);
    VkAccelerationStructureNV tlas = nv_create(info, 0);
    const Buffer none = {0}, scratch = nv_scratch(tlas, false);
    const Buffer instances = nv_instances(1, &(VkAccelerationStructureInstanceNV){0});
    CHECK(nv_try_build(info, instances, false, tlas, scratch));
    expect_nv_refusal(nv_try_build(nv_tlas_info(0, 50), instances, false, tlas, scratch), message,
                      "too small");
    expect_nv_refusal(nv_try_build(info, instances, true, tlas, scratch), message, "is null");
    expect_nv_refusal(nv_try_build(info, none, false, tlas, scratch), message, "null address");
    expect_nv_refusal(nv_try_build(info, instances, false, nv_unbound(info, 0), scratch), message,
                      "has no memory");
    expect_nv_refusal(nv_try_build(info, instances, false, tlas, none), message, "scratch");
    expect_nv_refusal(nv_try_build(info, buffer_part(instances, 8, 0), false, tlas, scratch), message,
                      "instanceOffset");
    expect_nv_refusal(nv_try_build(nv_blas_info(0, 1, NULL), none, false, tlas, scratch), message,
                      "pGeometries");
}

TEST(bad_pipelines_and_traces_are_refused_with_the_cause)
{
    const char *message = push_device_for_bad_input();
    NvTracer *tracer = nv_tracer_describe((BindingOptions){0});
    VkRayTracingPipelineCreateInfoNV infos[] = {tracer->info, tracer->info};
    infos[0].stageCount = 1;
    VkPipeline pipelines[2];
    assert_int_equal(DEVICE_FUNCTION(vkCreateRayTracingPipelinesNV)(device.handle, VK_NULL_HANDLE, 2, infos,
                                                                    NULL, pipelines),
                     VK_ERROR_INVALID_SHADER_NV);
    OWN(vkDestroyPipeline, pipelines[1]);
    assert_true(!pipelines[0] && pipelines[1] && strstr(message, "group 1"));

    const PFN_vkCompileDeferredNV compile = DEVICE_FUNCTION(vkCompileDeferredNV);
    expect_nv_refusal(compile(device.handle, pipelines[1], 0), message, "DEFER_COMPILE");
    tracer->info.flags = VK_PIPELINE_CREATE_DEFER_COMPILE_BIT_NV;
    expect_nv_refusal(compile(device.handle, nv_tracer_finish(tracer)->pipeline, NV_STAGES), message,
                      "no shader 6");

    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    vkCmdBindPipeline(command_buffer, VK_PIPELINE_BIND_POINT_RAY_TRACING_NV, tracer->pipeline);
    DEVICE_FUNCTION(vkCmdTraceRaysNV)
    (command_buffer, tracer->raygen.handle, 1 << 20, VK_NULL_HANDLE, 0, 0, VK_NULL_HANDLE, 0, 0,
     VK_NULL_HANDLE, 0, 0, 1, 1, 1);
    expect_nv_refusal(vkEndCommandBuffer(command_buffer), message, "past its end");
    submit();
}
