/* What the linker and the driver are given for a ray tracing pipeline. */
#include "ray_mock.h"

#include <string.h>

static void nested_libraries_follow_a_pipelines_own_stages_and_groups(void **state)
{
    (void)state;
    VkPipeline inner = create((Info)INFO(hit_stages, hit_group), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL);
    const GroupHandle inner_handle = handle_of(inner, 0);
    static const Stage miss[] = {STAGE(MISS)};
    VkPipeline outer = create((Info)INFO(miss, first_stage), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 1, &inner);
    destroy(inner);
    assert_int_equal(mock.links, 0);

    /* The second group names a shader of the inner library. */
    static const Group groups[] = {GENERAL(0), PROCEDURAL(UNUSED, UNUSED, 4)};
    VkPipeline pipeline = create((Info)INFO(raygen, groups), 0, 1, &outer);
    destroy(outer);
    assert_true(mock.linked.shader_count == 5 && mock.linked.hit_group_count == 2);
    static const SpirvHitGroup hit_groups[] = {{UNUSED, 4}, {3, 4}};
    assert_memory_equal(mock.hit_groups, hit_groups, sizeof hit_groups);
    const uint64_t *hashes = mock.hashes;
    const GroupHandle expected[] = {{.shader = hashes[0]},
                                    {.intersection = hashes[4]},
                                    {.shader = hashes[1]},
                                    {.shader = hashes[2], .any_hit = hashes[3], .intersection = hashes[4]}};
    for (uint32_t i = 0; i < COUNT_OF(expected); i++) {
        const GroupHandle handle = handle_of(pipeline, i);
        assert_memory_equal(&handle, &expected[i], sizeof handle);
    }
    assert_memory_equal(&inner_handle, &expected[3], sizeof inner_handle);

    GroupHandle two[2];
    const PFN_vkGetRayTracingShaderGroupHandlesKHR get =
        CALL(ray_group_hooks, vkGetRayTracingShaderGroupHandlesKHR);
    assert_int_equal(get(DEVICE, pipeline, 3, 2, sizeof two, two), VK_ERROR_UNKNOWN);
    assert_int_equal(get(DEVICE, pipeline, 0, 2, sizeof two - 1, two), VK_ERROR_UNKNOWN);
    destroy(pipeline);
}

/* As Direct3D 12's AddToStateObject does: each library holds the one before, which is then destroyed. */
static void a_shader_is_prepared_once_however_often_its_library_is_added_to(void **state)
{
    (void)state;
    VkPipeline library =
        create((Info)INFO(hit_stages, hit_group), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL);
    for (uint32_t additions = 1; additions <= 4; additions++) {
        VkPipeline grown =
            create((Info)INFO(raygen, first_stage), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 1, &library);
        destroy(library);
        library = grown;
        destroy(create((Info){.layout = layout}, 0, 1, &library));
        assert_int_equal(mock.linked.shader_count, COUNT_OF(hit_stages) + additions);
        assert_int_equal(mock.preparations, mock.linked.shader_count);
    }
    destroy(library);
}

static uint64_t hash_of(Stage stage)
{
    const Stage stages[] = {stage};
    VkPipeline library = create((Info)INFO(stages, first_stage), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL);
    const uint64_t hash = handle_of(library, 0).shader;
    destroy(library);
    return hash;
}

static void a_handle_depends_on_code_stage_entry_point_and_constants_alone(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo other_code = {inline_code.sType, NULL, 0, sizeof words,
                                                 (uint32_t[]){1, 2, 4}};
    const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 0, 4}};
    const VkSpecializationInfo constants[] = {{1, &entries[0], 8, (uint32_t[]){5, 0}},
                                              {1, &entries[0], 8, (uint32_t[]){6, 0}},
                                              {1, &entries[1], 8, (uint32_t[]){5, 0}},
                                              {1, &entries[0], 8, (uint32_t[]){5, 99}}};
    Stage stages[7];
    for (uint32_t i = 0; i < COUNT_OF(stages); i++) {
        stages[i] = raygen[0];
        stages[i].pSpecializationInfo = i < 3 ? &constants[i] : NULL;
    }
    stages[3].pNext = &other_code;
    stages[4].stage = VK_SHADER_STAGE_MISS_BIT_KHR;
    stages[5].pName = "other";
    for (uint32_t i = 0; i < COUNT_OF(stages); i++)
        for (uint32_t j = 0; j < COUNT_OF(stages); j++)
            assert_int_equal(hash_of(stages[i]) == hash_of(stages[j]), i == j);

    Stage padded = stages[0], in_module = {.stage = padded.stage, .pName = "main"};
    padded.pSpecializationInfo = &constants[3];
    assert_int_equal(hash_of(padded), hash_of(stages[0]));
    assert_int_equal(create_object(&in_module.module), VK_SUCCESS);
    assert_int_equal(ray_module_add(&device, in_module.module, (SpirvWords){words, COUNT_OF(words)}),
                     VK_SUCCESS);
    assert_int_equal(hash_of(in_module), hash_of(raygen[0]));
    CALL(ray_module_hooks, vkDestroyShaderModule)(DEVICE, in_module.module, NULL);
}

static void a_handle_is_replayed_only_with_the_shaders_that_it_was_captured_with(void **state)
{
    (void)state;
    GroupHandle captured = {.shader = hash_of(raygen[0])};
    Group groups[] = {GENERAL(0)};
    groups[0].pShaderGroupCaptureReplayHandle = &captured;
    Info info = INFO(raygen, groups);
    info.flags = VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
    destroy(create(info, info.flags, 0, NULL));
    captured.shader++;
    expect_refusal(info, VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS, "group 0");
}

static void each_flag_reaches_the_linker_or_the_driver(void **state)
{
    (void)state;
    Info info = INFO(raygen, first_stage);
    destroy(create(info,
                   VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                       VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR |
                       VK_PIPELINE_CREATE_RAY_TRACING_NO_NULL_MISS_SHADERS_BIT_KHR,
                   0, NULL));
    assert_int_equal(mock.flags, VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT);
    assert_true(mock.linked.skips_aabbs && !mock.linked.skips_triangles);

    const VkPipelineCreateFlags2CreateInfoKHR flags2 = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, NULL,
        VK_PIPELINE_CREATE_2_64_BIT_INDEXING_BIT_EXT | VK_PIPELINE_CREATE_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR};
    info.pNext = &flags2;
    destroy(create(info, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR /* ignored beside the struct */, 0, NULL));
    assert_int_equal(mock.flags, VK_PIPELINE_CREATE_2_64_BIT_INDEXING_BIT_EXT);
    assert_true(!mock.linked.skips_aabbs && mock.linked.skips_triangles);
}

static void the_linked_shader_is_as_robust_as_any_of_its_stages_asks(void **state)
{
    (void)state;
    VkPipelineRobustnessCreateInfoEXT asked = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
        .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT,
        .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
    Info info = INFO(hit_stages, hit_group);
    info.pNext = &asked;
    VkPipeline library = create(info, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL);
    destroy(create((Info)INFO(raygen, first_stage), 0, 1, &library));
    destroy(library);
    assert_int_equal(mock.robustness.storageBuffers, asked.storageBuffers);
    assert_int_equal(mock.robustness.uniformBuffers,
                     VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT);
}

static void a_batch_goes_on_after_a_failure_unless_told_to_return_early(void **state)
{
    (void)state;
    Info infos[] = {INFO(raygen, first_stage), INFO(raygen, first_stage)};
    VkPipelineCreationFeedback whole[2], stages[2];
    memset(whole, 0xff, sizeof whole);
    memset(stages, 0xff, sizeof stages);
    VkPipelineCreationFeedbackCreateInfo feedback[2];
    for (uint32_t i = 0; i < COUNT_OF(infos); i++) {
        feedback[i] = (VkPipelineCreationFeedbackCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, NULL, &whole[i], 1, &stages[i]};
        infos[i].pNext = &feedback[i];
    }
    infos[0].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipelines[2];
    assert_int_equal(try_pipelines(2, infos, pipelines), VK_PIPELINE_COMPILE_REQUIRED);
    assert_true(!pipelines[0] && pipelines[1]);
    assert_true(!whole[0].flags && whole[1].flags == VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
    assert_int_equal(stages[0].flags | stages[1].flags, 0);
    destroy(pipelines[1]);

    infos[0].flags |= VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
    assert_int_equal(try_pipelines(2, infos, pipelines), VK_PIPELINE_COMPILE_REQUIRED);
    assert_true(!pipelines[0] && !pipelines[1]);
    assert_int_equal(mock.errors, 0);
}

static void a_deferred_creation_wants_one_thread_until_it_is_joined(void **state)
{
    (void)state;
    const Hook *hooks = deferred_operation_hooks;
    const Info info = INFO(raygen, first_stage);
    VkDeferredOperationKHR operation;
    assert_int_equal(CALL(hooks, vkCreateDeferredOperationKHR)(DEVICE, NULL, &operation), VK_SUCCESS);
    for (uint32_t is_ours = 0; is_ours < 2; is_ours++) {
        device.enabled.emulated_deferred_operations = is_ours;
        VkPipeline pipeline;
        assert_int_equal(CALL(ray_creation_hooks, vkCreateRayTracingPipelinesKHR)(DEVICE, operation, CACHE, 1,
                                                                                  &info, NULL, &pipeline),
                         is_ours ? VK_OPERATION_DEFERRED_KHR : VK_OPERATION_NOT_DEFERRED_KHR);
        assert_int_equal(CALL(hooks, vkGetDeferredOperationMaxConcurrencyKHR)(DEVICE, operation), is_ours);
        destroy(pipeline);
    }
    assert_int_equal(CALL(hooks, vkDeferredOperationJoinKHR)(DEVICE, operation), VK_SUCCESS);
    assert_int_equal(CALL(hooks, vkGetDeferredOperationMaxConcurrencyKHR)(DEVICE, operation), 0);
    CALL(hooks, vkDestroyDeferredOperationKHR)(DEVICE, operation, NULL);
}

static void bad_input_is_refused_with_one_line(void **state)
{
    (void)state;
    Stage stages[] = {STAGE(RAYGEN)};
    static const Group beyond[] = {GENERAL(0), GENERAL(1)};
    expect_refusal((Info)INFO(stages, beyond), VK_ERROR_INVALID_SHADER_NV, "group 1");
    expect_refusal((Info)INFO(hit_stages, first_stage), VK_ERROR_INVALID_SHADER_NV, "group 0");
    Info info = INFO(stages, first_stage);
    info.maxPipelineRayRecursionDepth = MAX_RAY_RECURSION_DEPTH + 1;
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "recursion depth");
    info.maxPipelineRayRecursionDepth--;
    stages[0].pName = "missing";
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "the cause");
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "the cause");
    stages[0].pNext = NULL;
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "stage 0");

    VkPipeline no_library = create((Info)INFO(raygen, first_stage), 0, 0, NULL);
    info.pLibraryInfo = &(VkPipelineLibraryCreateInfoKHR){.libraryCount = 1, .pLibraries = &no_library};
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "library 0");
    destroy(no_library);
}

static void a_refusal_by_the_driver_is_logged_and_passed_on(void **state)
{
    (void)state;
    mock.refusal = VK_ERROR_UNKNOWN;
    expect_refusal((Info)INFO(raygen, first_stage), VK_ERROR_UNKNOWN, "the driver refused its linked shader");
}

/* Doubles a library until it has `limit` members, and expects that one more is refused. */
static void expect_limit(Info one, uint32_t limit, const char *cause)
{
    VkPipeline library = create(one, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL);
    for (uint32_t count = 1; count < limit; count *= 2) {
        const VkPipeline halves[] = {library, library};
        library = create((Info){0}, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 2, halves);
        destroy(halves[0]);
    }
    one.pLibraryInfo = &(VkPipelineLibraryCreateInfoKHR){.libraryCount = 1, .pLibraries = &library};
    expect_refusal(one, VK_ERROR_INVALID_SHADER_NV, cause);
    destroy(library);
}

static void libraries_count_towards_the_limits_of_stages_and_groups(void **state)
{
    (void)state;
    expect_limit((Info)INFO(raygen, first_stage), SPIRV_MAX_RAY_SHADERS, "stages");
    expect_limit((Info){.groupCount = 1, .pGroups = &(Group)PROCEDURAL(UNUSED, UNUSED, UNUSED)},
                 MAX_SHADER_GROUPS, "groups");
    assert_int_equal(mock.links, 0);
}

static void ray_stages_leave_the_push_constant_ranges(void **state)
{
    (void)state;
    static const VkPushConstantRange ranges[] = {
        {VK_SHADER_STAGE_MISS_BIT_KHR, 0, 8},
        {VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_VERTEX_BIT, 8, 4}};
    VkPipelineLayout created;
    assert_int_equal(create_layout(COUNT_OF(ranges), ranges, &created), VK_SUCCESS);
    static const VkPushConstantRange expected[] = {{VK_SHADER_STAGE_VERTEX_BIT, 8, 4},
                                                   {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(TraceArguments)}};
    assert_memory_equal(mock.ranges, expected, sizeof expected);
    destroy_layout(created);
}

/* Each object is destroyed as early as Vulkan allows. The libraries' shaders outgrow an arena's own bytes. */
static VkResult create_and_destroy_everything(void)
{
    VkPipeline libraries[32] = {0}, pipeline = VK_NULL_HANDLE;
    Info library_info = INFO(hit_stages, hit_group), info = INFO(raygen, first_stage);
    library_info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.pLibraryInfo =
        &(VkPipelineLibraryCreateInfoKHR){.libraryCount = COUNT_OF(libraries), .pLibraries = libraries};
    VkResult result = create_layout(0, NULL, &info.layout);
    if (result != VK_SUCCESS)
        return result;
    result = try_pipelines(1, &library_info, &libraries[0]);
    for (uint32_t i = 1; i < COUNT_OF(libraries); i++)
        libraries[i] = libraries[0];
    if (result == VK_SUCCESS)
        result = try_pipelines(1, &info, &pipeline);
    assert_int_equal(result == VK_SUCCESS, pipeline != VK_NULL_HANDLE);
    destroy_layout(info.layout);
    destroy(libraries[0]);
    destroy(pipeline);
    return result;
}

static void any_allocation_may_fail_and_nothing_leaks(void **state)
{
    (void)state;
    const long live = mock.live;
    long failures = 0;
    for (VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY; result != VK_SUCCESS;) {
        mock.countdown = failures + 1;
        result = create_and_destroy_everything();
        failures += mock.countdown <= 0;
        assert_int_equal(result, mock.countdown <= 0 ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS);
        assert_int_equal(mock.live, live);
    }
    mock.countdown = 0;
    assert_true(failures >= 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(nested_libraries_follow_a_pipelines_own_stages_and_groups),
        TEST(a_shader_is_prepared_once_however_often_its_library_is_added_to),
        TEST(a_handle_depends_on_code_stage_entry_point_and_constants_alone),
        TEST(a_handle_is_replayed_only_with_the_shaders_that_it_was_captured_with),
        TEST(each_flag_reaches_the_linker_or_the_driver),
        TEST(the_linked_shader_is_as_robust_as_any_of_its_stages_asks),
        TEST(a_batch_goes_on_after_a_failure_unless_told_to_return_early),
        TEST(a_deferred_creation_wants_one_thread_until_it_is_joined),
        TEST(bad_input_is_refused_with_one_line),
        TEST(a_refusal_by_the_driver_is_logged_and_passed_on),
        TEST(libraries_count_towards_the_limits_of_stages_and_groups),
        TEST(ray_stages_leave_the_push_constant_ranges),
        TEST(any_allocation_may_fail_and_nothing_leaks),
    };
    return cmocka_run_group_tests(tests, register_device, NULL);
}
