/* A pipeline that cannot be linked is refused with the cause, and a bad table runs nothing. ray_calls.c has
 * the recursion that goes too deep. */
#include "support/probe.h"

#include "spirv/ray_pipeline.h"

#include <stdio.h>
#include <string.h>

#include "rays_motion.h"

static void use_unvalidated_device(void)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    use_ray_device();
}

/* The message has both phrases. */
static void expect_refusal(VkRayTracingPipelineCreateInfoKHR info, const char *where, const char *cause)
{
    const char *message = save_latest_message();
    VkPipeline pipeline = (VkPipeline)1;
    assert_int_equal(try_ray_pipelines(VK_NULL_HANDLE, 1, &info, &pipeline), VK_ERROR_INVALID_SHADER_NV);
    assert_null(pipeline);
    REQUIRE(strstr(message, where) && strstr(message, cause), "\"%s\" lacks \"%s\" or \"%s\"", message, where,
            cause);
}

static VkRayTracingPipelineCreateInfoKHR describe_with(Group group)
{
    return describe_pipeline(1, 2, (Group[]){probe_groups()[RAYGEN_GROUP], group});
}

TEST(a_shader_with_motion_blur_is_refused_by_name)
{
    use_unvalidated_device();
    expect_refusal(describe_with((Group){.miss = STAGE(motion_rmiss)}), "miss",
                   "SPV_NV_ray_tracing_motion_blur");
}

TEST(an_entry_point_that_is_missing_or_of_another_stage_is_refused)
{
    use_unvalidated_device();
    Stage stage = probe_groups()[MISS_GROUP].miss;
    expect_refusal(describe_with((Group){.callable = stage}), "callable", "entry point");
    stage.entry_point = "absent";
    expect_refusal(describe_with((Group){.miss = stage}), "miss", "absent");
    expect_refusal(describe_with((Group){.miss = {.shader = array_shader()}}), "stage 1", "entry point");
}

/* As inline code, so that it is the pipeline that is refused and not the module. */
static void expect_code_refused(const uint32_t *code, size_t size, const char *cause)
{
    VkRayTracingPipelineCreateInfoKHR info = describe_with(probe_groups()[MISS_GROUP]);
    const VkShaderModuleCreateInfo inline_code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, size,
                                                  code};
    const VkPipelineShaderStageCreateInfo stages[] = {
        info.pStages[0], stage_of(VK_SHADER_STAGE_MISS_BIT_KHR, VK_NULL_HANDLE, &inline_code)};
    info.pStages = stages;
    expect_refusal(info, "miss", cause);
}

TEST(a_malformed_shader_is_refused)
{
    use_unvalidated_device();
    const Shader shader = probe_groups()[MISS_GROUP].miss.shader;
    expect_code_refused(shader.code, shader.size - 2 * sizeof(uint32_t), "ends inside a function");

    /* The last instruction but one is an OpReturn, of one word. */
    uint32_t *code = duplicate(shader.code, shader.size);
    code[shader.size / sizeof *code - 2] = (1u << 16) | 65000;
    expect_code_refused(code, shader.size, "65000");
}

TEST(a_shader_or_a_mapping_with_push_constant_banks_is_refused)
{
    use_unvalidated_device();
    const Shader shader = probe_groups()[MISS_GROUP].miss.shader;
    const uint32_t header_words = 5, capability[] = {(2 << 16) | 17, 5423}; /* PushConstantBanksNV */
    uint32_t *code = allocate(1, sizeof capability + shader.size);
    memcpy(code + COUNT(capability), shader.code, shader.size);
    memcpy(code, shader.code, header_words * sizeof *code);
    memcpy(code + header_words, capability, sizeof capability);
    expect_refusal(describe_with((Group){.miss = {.shader = {code, sizeof capability + shader.size}}}),
                   "stage 1", "banks");

    const VkPushConstantBankInfoNV bank = {VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV, NULL, 1};
    const VkDescriptorSetAndBindingMappingEXT mapping = {.pNext = &bank};
    const VkShaderDescriptorSetAndBindingMappingInfoEXT mappings = {
        VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, NULL, 1, &mapping};
    VkRayTracingPipelineCreateInfoKHR info = describe_with(probe_groups()[MISS_GROUP]);
    ((VkPipelineShaderStageCreateInfo *)info.pStages)[1].pNext = &mappings;
    expect_refusal(info, "stage 1", "banks");
}

TEST(a_group_of_the_wrong_stages_is_refused)
{
    use_unvalidated_device();
    VkRayTracingPipelineCreateInfoKHR info = describe_with(probe_groups()[TRIANGLE_GROUP]);
    VkRayTracingShaderGroupCreateInfoKHR groups[] = {info.pGroups[0], info.pGroups[1]};
    info.pGroups = groups;
    const uint32_t wrong[] = {groups[0].generalShader, groups[1].closestHitShader, info.stageCount};
    for (uint32_t i = 0; i < COUNT(wrong); i++) {
        groups[1].anyHitShader = wrong[i];
        expect_refusal(info, "group 1", "stage");
    }
}

TEST(too_many_shaders_are_refused_with_the_limit)
{
    use_unvalidated_device();
    VkRayTracingPipelineCreateInfoKHR info = describe_with(probe_groups()[MISS_GROUP]);
    VkPipelineShaderStageCreateInfo *stages = allocate(SPIRV_MAX_RAY_SHADERS + 1, sizeof *stages);
    for (uint32_t i = 0; i <= SPIRV_MAX_RAY_SHADERS; i++) {
        stages[i] = info.pStages[i > 0];
        stages[i].pSpecializationInfo = specialized((Stage){0}, WORDS(0), &i).specialization;
    }
    info.pStages = stages;
    info.stageCount = SPIRV_MAX_RAY_SHADERS + 1;
    char limit[16];
    snprintf(limit, sizeof limit, "%d", SPIRV_MAX_RAY_SHADERS);
    expect_refusal(info, "stages", limit);
}

TEST(a_recursion_depth_past_the_limit_is_refused)
{
    use_unvalidated_device();
    VkRayTracingPipelineCreateInfoKHR info = describe_probe();
    info.maxPipelineRayRecursionDepth = UINT32_MAX;
    expect_refusal(info, "depth", "31");
}

TEST(a_refusal_spares_the_other_pipelines_of_the_call_unless_it_is_to_return_early)
{
    use_unvalidated_device();
    VkRayTracingPipelineCreateInfoKHR infos[] = {
        describe_with((Group){.miss = STAGE(motion_rmiss)}),
        with_libraries(describe_probe(), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL)};
    VkPipeline pipelines[COUNT(infos)];
    assert_int_equal(try_ray_pipelines(VK_NULL_HANDLE, COUNT(infos), infos, pipelines),
                     VK_ERROR_INVALID_SHADER_NV);
    OWN(vkDestroyPipeline, pipelines[1]);
    assert_true(!pipelines[0] && pipelines[1]);

    infos[0].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    assert_int_equal(try_ray_pipelines(VK_NULL_HANDLE, COUNT(infos), infos, pipelines),
                     VK_ERROR_INVALID_SHADER_NV);
    assert_true(!pipelines[0] && !pipelines[1]);
}

TEST(handles_past_the_last_group_or_the_datas_end_are_not_written)
{
    use_unvalidated_device();
    const PFN_vkGetRayTracingShaderGroupHandlesKHR get =
        DEVICE_FUNCTION(vkGetRayTracingShaderGroupHandlesKHR);
    const uint32_t *lines = count_error_lines();
    uint8_t data[2 * HANDLE_SIZE] = {0};
    assert_true(get(device.handle, shared_probe(), PROBE_GROUPS - 1, 2, sizeof data, data) < 0);
    assert_true(get(device.handle, shared_probe(), UINT32_MAX, 2, sizeof data, data) < 0);
    assert_true(get(device.handle, shared_probe(), 0, 2, sizeof data - 1, data) < 0);
    assert_memory_equal(data, allocate(1, sizeof data), sizeof data);
    assert_int_equal(*lines, 3);
}

TEST(a_trace_with_no_pipeline_fails_the_command_buffer)
{
    use_unvalidated_device();
    const Launch launch = plan_probe(shared_probe());
    const char *message = save_latest_message();
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_trace(command_buffer, TRACE_DIRECT, &launch.sbt, launch.size);
    assert_true(vkEndCommandBuffer(command_buffer) < 0);
    assert_non_null(strstr(message, "no ray tracing pipeline"));
}

/* By each command, every invocation logs these words and no more. */
static void expect_only(const Launch *launch, uint32_t count, const uint32_t *words)
{
    for (TraceCommand command = 0; command < TRACE_COMMANDS; command++) {
        bind_launch(commands(), launch);
        record_trace(commands(), command, &launch->sbt, launch->size);
        const Log *logs = collect_logs(launch);
        for (uint32_t i = 0; i < launch->logs.size / sizeof *logs; i++) {
            context("command %d, invocation %u", command, i);
            expect_log(&logs[i], count, words);
        }
    }
}

TEST(null_tables_run_nothing)
{
    use_unvalidated_device();
    Launch launch = plan_probe(shared_probe());
    launch.sbt.miss.deviceAddress = launch.sbt.hit.deviceAddress = launch.sbt.callable.deviceAddress = 0;
    expect_only(&launch, WORDS(RAYGEN_RAN));
    launch.sbt = (Sbt){.raygen = launch.sbt.raygen};
    expect_only(&launch, WORDS(RAYGEN_RAN));
    launch.sbt.raygen.deviceAddress = 0;
    expect_only(&launch, 0, NULL);
}

/* The records are there, but beyond the size. */
TEST(short_tables_run_nothing)
{
    use_unvalidated_device();
    Launch launch = plan_probe(shared_probe());
    const uint32_t remainders[] = {0, HANDLE_SIZE - 4};
    for (uint32_t i = 0; i < COUNT(remainders); i++) {
        launch.sbt.miss.size = MISS_GROUP * sizeof(SbtRecord) + remainders[i];
        launch.sbt.hit.size = TRIANGLE_GROUP * sizeof(SbtRecord) + remainders[i];
        launch.sbt.callable.size = CALLABLE_GROUP * sizeof(SbtRecord) + remainders[i];
        expect_only(&launch, WORDS(RAYGEN_RAN));
    }
}

/* These hold more records than an index can name, or have no low bits. */
TEST(huge_tables_run_their_records)
{
    use_unvalidated_device();
    Launch launch = plan_probe(shared_probe());
    const VkDeviceSize sizes[] = {1ull << 32, (1ull << 32) * sizeof(SbtRecord) + HANDLE_SIZE, UINT64_MAX};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        launch.sbt.raygen.size = launch.sbt.miss.size = launch.sbt.hit.size = launch.sbt.callable.size =
            sizes[i];
        for (TraceCommand command = 0; command < TRACE_COMMANDS; command++) {
            context("size %u, command %d", i, command);
            bind_launch(commands(), &launch);
            record_trace(commands(), command, &launch.sbt, launch.size);
            expect_probe_logs(collect_logs(&launch));
        }
    }
}

/* The last of these, times the stride, is a valid offset in 32 bits. */
TEST(indices_far_past_their_tables_run_nothing)
{
    use_unvalidated_device();
    const Geometry placed = instances(1);
    placed.instances[0] = instance_of(built(stacked_triangles(1), 0), translation(vec(0, 0, 0)));
    placed.instances[0].sbt_offset = 0xFFFFFF;
    const TraceCall calls[] = {ray_up(AT_TRIANGLE, 1 + TRIANGLE_GROUP, 0), ray_up(AT_NOTHING, 0xFFFF, 0),
                               ray_up(0, UINT32_MAX, PROBE_CALL),
                               ray_up(0, (1u << 25) + CALLABLE_GROUP, PROBE_CALL)};
    const Launch launch = plan_launch(shared_probe(), PROBE_GROUPS, built(placed, 0), COUNT(calls), calls);
    expect_only(&launch, WORDS(RAYGEN_RAN));
}

TEST(unknown_handles_run_nothing)
{
    use_unvalidated_device();
    Launch launch = plan_probe(shared_probe());
    SbtRecord *records = sbt_records(launch.pipeline, PROBE_GROUPS);
    /* Each differs from a real one in a single bit of each eight bytes. */
    for (uint32_t half = 0; half < 2; half++) {
        SbtRecord *damaged = duplicate(records, PROBE_GROUPS * sizeof *records);
        for (uint32_t i = MISS_GROUP; i < PROBE_GROUPS; i++)
            for (uint32_t byte = 4 * half; byte < HANDLE_SIZE; byte += 8)
                damaged[i].handle[byte] ^= 4;
        launch.sbt = sbt_of(PROBE_GROUPS, damaged);
        expect_only(&launch, WORDS(RAYGEN_RAN));
    }
    memset(records[RAYGEN_GROUP].handle, 0xA5, HANDLE_SIZE);
    launch.sbt = sbt_of(PROBE_GROUPS, records);
    expect_only(&launch, 0, NULL);
}

TEST(handles_of_the_wrong_stage_run_nothing)
{
    use_unvalidated_device();
    const TraceCall calls[] = {ray_up(AT_NOTHING, RAYGEN_GROUP, 0),   ray_up(AT_NOTHING, TRIANGLE_GROUP, 0),
                               ray_up(AT_NOTHING, CALLABLE_GROUP, 0), ray_up(AT_TRIANGLE, RAYGEN_GROUP, 0),
                               ray_up(AT_TRIANGLE, MISS_GROUP, 0),    ray_up(AT_TRIANGLE, CALLABLE_GROUP, 0),
                               ray_up(0, RAYGEN_GROUP, PROBE_CALL),   ray_up(0, MISS_GROUP, PROBE_CALL),
                               ray_up(0, TRIANGLE_GROUP, PROBE_CALL)};
    Launch launch = plan_launch(shared_probe(), PROBE_GROUPS, triangles_and_aabb(1), COUNT(calls), calls);
    expect_only(&launch, WORDS(RAYGEN_RAN));
    launch.sbt.raygen.deviceAddress += MISS_GROUP * sizeof(SbtRecord);
    expect_only(&launch, 0, NULL);
}

/* Their products are past the limit, and small in 32 bits. */
TEST(a_launch_past_the_limit_runs_nothing_or_fails_the_command_buffer)
{
    use_unvalidated_device();
    Launch launch = plan_probe(shared_probe());
    const VkTraceRaysIndirectCommandKHR sizes[] = {{UINT32_MAX, UINT32_MAX, 1}, {1, 3, 0xAAAAAAAB}};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        for (TraceCommand command = TRACE_INDIRECT; command < TRACE_COMMANDS; command++) {
            bind_launch(commands(), &launch);
            record_trace(commands(), command, &launch.sbt, sizes[i]);
            expect_log(collect_logs(&launch), 0, NULL);
        }
        VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        bind_launch(command_buffer, &launch);
        record_trace(command_buffer, TRACE_DIRECT, &launch.sbt, sizes[i]);
        assert_true(vkEndCommandBuffer(command_buffer) < 0);
    }
}
