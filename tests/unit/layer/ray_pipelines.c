/* What the linker and the driver are given for a ray tracing pipeline. Both are mocks. */
#include "unit.h"

#include "layer/core/chain.h"
#include "layer/core/log.h"
#include "layer/hook_lists.h"
#include "layer/objects/private_data_store.h"
#include "layer/pipelines/ray_gathering.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const void *loader_table = &loader_table;
#define DEVICE ((VkDevice)&loader_table)
#define CACHE ((VkPipelineCache)7)
#define UNUSED VK_SHADER_UNUSED_KHR

static Instance instance = {.messengers_lock = OS_MUTEX_INIT};
static Device device;
static VkPipelineLayout layout;

static struct Mock {
    long countdown; /* the allocation or creation at which it reaches 0 fails */
    long live;      /* allocations and the driver's objects */
    uint32_t links, errors;
    uint64_t hashes[8];
    SpirvHitGroup hit_groups[8];
    SpirvRayPipeline linked;
    VkFlags64 flags;
    VkPipelineRobustnessCreateInfoEXT robustness;
    VkPushConstantRange ranges[2]; /* the first of the last two layouts */
    char message[256];
} mock;

/* NOLINTBEGIN(misc-unused-parameters, bugprone-reserved-identifier): the signatures are not ours. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void *mock_allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    if (--mock.countdown == 0)
        return NULL;
    mock.live++;
    return malloc(size);
}

static void *mock_reallocate(void *user, void *memory, size_t size, size_t alignment,
                             VkSystemAllocationScope scope)
{
    return memory ? realloc(memory, size) : mock_allocate(user, size, alignment, scope);
}

static void mock_free(void *user, void *memory)
{
    mock.live -= memory != NULL;
    free(memory);
}

static VkResult create_object(void *handle)
{
    const uint64_t address = (uintptr_t)mock_allocate(NULL, 1, 1, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    memcpy(handle, &address, sizeof address);
    return address ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

#define DEFINE_DESTROY(name, Handle)                                                                         \
    static void name(VkDevice handle, Handle object, const VkAllocationCallbacks *allocator)                 \
    {                                                                                                        \
        mock_free(NULL, (void *)(uintptr_t)object);                                                          \
    }
DEFINE_DESTROY(mock_destroy_layout, VkPipelineLayout)
DEFINE_DESTROY(mock_destroy_binary, VkPipelineBinaryKHR)
DEFINE_DESTROY(mock_destroy_module, VkShaderModule)
DEFINE_DESTROY(mock_destroy_pipeline, VkPipeline)

static VkResult mock_layout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkPipelineLayout *created)
{
    mock.ranges[0] = mock.ranges[1];
    mock.ranges[1] = info->pushConstantRangeCount ? info->pPushConstantRanges[0] : (VkPushConstantRange){0};
    return create_object(created);
}

static VkResult mock_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    return create_object(module);
}

/* Its cache is always cold. */
static VkResult mock_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    assert_true(cache == CACHE && count == 1 && info->layout != layout);
    const VkPipelineCreateFlags2CreateInfoKHR *flags2 =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    mock.flags = flags2 ? flags2->flags : info->flags;
    const VkPipelineRobustnessCreateInfoEXT *robustness =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    mock.robustness = robustness ? *robustness : (VkPipelineRobustnessCreateInfoEXT){0};
    *pipeline = VK_NULL_HANDLE;
    return mock.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
               ? VK_PIPELINE_COMPILE_REQUIRED
               : create_object(pipeline);
}

SpirvStatus __wrap_spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline,
                                           const VkAllocationCallbacks *allocator, SpirvResult *result);
SpirvStatus __wrap_spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline,
                                           const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    mock.links++;
    mock.linked = *pipeline;
    for (uint32_t i = 0; i < pipeline->shader_count && i < COUNT_OF(mock.hashes); i++) {
        mock.hashes[i] = pipeline->shaders[i].hash;
        if (strcmp(pipeline->shaders[i].entry_point, "missing") == 0) {
            *result = (SpirvResult){.error = "the cause"};
            return SPIRV_REFUSED;
        }
    }
    for (uint32_t i = 0; i < pipeline->hit_group_count && i < COUNT_OF(mock.hit_groups); i++)
        mock.hit_groups[i] = pipeline->hit_groups[i];
    *result =
        (SpirvResult){.words = host_allocate(allocator, 4, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT), .count = 1};
    return result->words ? SPIRV_LOWERED : SPIRV_OUT_OF_MEMORY;
}

/* Its keys and identifiers are the length of the code that it gets. */
static VkResult mock_key(VkDevice handle, const VkPipelineCreateInfoKHR *info, VkPipelineBinaryKeyKHR *key)
{
    const VkComputePipelineCreateInfo *compute = info ? info->pNext : NULL;
    *key = (VkPipelineBinaryKeyKHR){
        .keySize = compute ? ((const VkShaderModuleCreateInfo *)compute->stage.pNext)->codeSize : 8};
    return VK_SUCCESS;
}

static void mock_identifier(VkDevice handle, const VkShaderModuleCreateInfo *info,
                            VkShaderModuleIdentifierEXT *identifier)
{
    identifier->identifierSize = info->codeSize;
}

static VkResult mock_binaries(VkDevice handle, const VkPipelineBinaryCreateInfoKHR *info,
                              const VkAllocationCallbacks *allocator, VkPipelineBinaryHandlesInfoKHR *created)
{
    assert_true(info->pKeysAndDataInfo->binaryCount == 1 &&
                !is_ray_binary_data(*info->pKeysAndDataInfo->pPipelineBinaryData));
    return create_object(created->pPipelineBinaries);
}

static VkBool32 note_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT type,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    mock.errors++;
    snprintf(mock.message, sizeof mock.message, "%s", data->pMessage);
    return VK_FALSE;
}

/* NOLINTEND(misc-unused-parameters, bugprone-reserved-identifier) */

static VkResult create_layout(uint32_t count, const VkPushConstantRange *ranges, VkPipelineLayout *created)
{
    const VkPipelineLayoutCreateInfo info = {.pushConstantRangeCount = count, .pPushConstantRanges = ranges};
    return CALL(shadow_layout_hooks, vkCreatePipelineLayout)(DEVICE, &info, NULL, created);
}

static void destroy_layout(VkPipelineLayout handle)
{
    CALL(shadow_layout_hooks, vkDestroyPipelineLayout)(DEVICE, handle, NULL);
}

static int set_up(void **state)
{
    (void)state;
    mock = (struct Mock){0};
    return private_data_init(&device) || ray_modules_init(&device) || shadow_layouts_init(&device) ||
           ray_pipelines_init(&device) || ray_binaries_init(&device) || create_layout(0, NULL, &layout);
}

static int tear_down(void **state)
{
    (void)state;
    destroy_layout(layout);
    ray_binaries_finish(&device);
    ray_pipelines_finish(&device);
    shadow_layouts_finish(&device);
    ray_modules_finish(&device);
    private_data_finish(&device);
    assert_int_equal(mock.live, 0);
    return 0;
}

typedef VkPipelineShaderStageCreateInfo Stage;
typedef VkRayTracingShaderGroupCreateInfoKHR Group;
typedef VkRayTracingPipelineCreateInfoKHR Info;

static const uint32_t words[] = {1, 2, 3};
static const VkShaderModuleCreateInfo inline_code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                                     sizeof words, words};

#define STAGE(kind)                                                                                          \
    {                                                                                                        \
        .pNext = &inline_code, .stage = VK_SHADER_STAGE_##kind##_BIT_KHR, .pName = "main"                    \
    }
#define GENERAL(index)                                                                                       \
    {                                                                                                        \
        .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, .generalShader = (index)                       \
    }
#define PROCEDURAL(closest, any, intersection)                                                               \
    {                                                                                                        \
        .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR, .closestHitShader = (closest),    \
        .anyHitShader = (any), .intersectionShader = (intersection)                                          \
    }
#define INFO(stages, groups)                                                                                 \
    {                                                                                                        \
        .stageCount = COUNT_OF(stages), .pStages = (stages), .groupCount = COUNT_OF(groups),                 \
        .pGroups = (groups), .layout = layout                                                                \
    }

static const Stage raygen[] = {STAGE(RAYGEN)};
static const Group first_stage[] = {GENERAL(0)};
static const Stage hit_stages[] = {STAGE(CLOSEST_HIT), STAGE(ANY_HIT), STAGE(INTERSECTION)};
static const Group hit_group[] = {PROCEDURAL(0, 1, 2)};

static VkResult try_pipelines(uint32_t count, const Info *infos, VkPipeline *pipelines)
{
    return CALL(ray_creation_hooks, vkCreateRayTracingPipelinesKHR)(DEVICE, VK_NULL_HANDLE, CACHE, count,
                                                                    infos, NULL, pipelines);
}

static VkPipeline create(Info info, VkPipelineCreateFlags flags, uint32_t count, const VkPipeline *libraries)
{
    info.flags = flags;
    info.pLibraryInfo = &(VkPipelineLibraryCreateInfoKHR){.libraryCount = count, .pLibraries = libraries};
    VkPipeline pipeline;
    assert_int_equal(try_pipelines(1, &info, &pipeline), VK_SUCCESS);
    return pipeline;
}

static void destroy(VkPipeline pipeline)
{
    CALL(ray_pipeline_hooks, vkDestroyPipeline)(DEVICE, pipeline, NULL);
}

static GroupHandle handle_of(VkPipeline pipeline, uint32_t group)
{
    GroupHandle handle;
    assert_int_equal(CALL(ray_group_hooks, vkGetRayTracingShaderGroupHandlesKHR)(DEVICE, pipeline, group, 1,
                                                                                 sizeof handle, &handle),
                     VK_SUCCESS);
    return handle;
}

static void expect_refusal(Info info, VkResult result, const char *cause)
{
    const uint32_t errors = mock.errors;
    VkPipeline pipeline = (VkPipeline)1;
    assert_int_equal(try_pipelines(1, &info, &pipeline), result);
    assert_true(!pipeline && mock.errors == errors + 1);
    assert_non_null(strstr(mock.message, cause));
}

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
    stages[0].pNext = NULL;
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "stage 0");

    VkPipeline no_library = create((Info)INFO(raygen, first_stage), 0, 0, NULL);
    info.pLibraryInfo = &(VkPipelineLibraryCreateInfoKHR){.libraryCount = 1, .pLibraries = &no_library};
    expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "library 0");
    destroy(no_library);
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
    expect_limit((Info)INFO(raygen, first_stage), SPIRV_MAX_RAY_SHADERS, "shaders");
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

/* SPIR-V with one entry point, of ray generation or of a compute shader that declares ray queries. */
#define MODULE(capability, model)                                                                            \
    {                                                                                                        \
        0x07230203, 0x10400, 0, 5, 0, 0x20011, 1, 0x20011, capability, 0x3000E, 0, 1, 0x4000F, model, 1,     \
            'm', 0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200F8, 4, 0x100FD, 0x10038                \
    }
static const uint32_t raygen_words[] = MODULE(4479, 5313), query_words[] = MODULE(4472, 5);

static VkPipelineBinaryKeyKHR key_of(const void *info)
{
    VkPipelineBinaryKeyKHR key = {0};
    const VkPipelineCreateInfoKHR head = {.pNext = (void *)info};
    assert_int_equal(CALL(pipeline_binary_hooks, vkGetPipelineKeyKHR)(DEVICE, info ? &head : NULL, &key),
                     VK_SUCCESS);
    return key;
}

static void the_driver_identifies_lowered_code_under_a_global_key_of_the_layers(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo code = {inline_code.sType, NULL, 0, sizeof query_words, query_words};
    const VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                 .stage.pNext = &code};
    VkShaderModuleIdentifierEXT identifier;
    CALL(module_identifier_hooks, vkGetShaderModuleCreateInfoIdentifierEXT)(DEVICE, &code, &identifier);
    assert_in_range(identifier.identifierSize, VK_UUID_SIZE, sizeof query_words - 1);
    assert_int_equal(key_of(&compute).keySize, identifier.identifierSize);
    const VkPipelineBinaryKeyKHR global = key_of(NULL);
    assert_memory_not_equal(global.key, (uint8_t[8]){0}, 8);
}

static void an_identifier_of_a_ray_stage_gives_its_key_and_requires_compiling(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo code = {inline_code.sType, NULL, 0, sizeof raygen_words, raygen_words};
    Stage stages[] = {{.stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR, .pName = "m"}};
    assert_int_equal(CALL(shader_module_hooks, vkCreateShaderModule)(DEVICE, &code, NULL, &stages->module),
                     VK_SUCCESS);
    VkShaderModuleIdentifierEXT of_module = {0}, of_code = {0};
    CALL(module_identifier_hooks, vkGetShaderModuleIdentifierEXT)(DEVICE, stages->module, &of_module);
    CALL(module_identifier_hooks, vkGetShaderModuleCreateInfoIdentifierEXT)(DEVICE, &code, &of_code);
    assert_memory_equal(of_module.identifier, of_code.identifier, sizeof of_code.identifier);
    Info info = INFO(stages, first_stage);
    info.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
    const VkPipelineBinaryKeyKHR by_module = key_of(&info);
    CALL(ray_module_hooks, vkDestroyShaderModule)(DEVICE, stages->module, NULL);

    stages->module = VK_NULL_HANDLE;
    stages->pNext = &(VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
        of_code.identifierSize, of_code.identifier};
    const VkPipelineBinaryKeyKHR by_identifier = key_of(&info);
    assert_memory_equal(by_identifier.key, by_module.key, sizeof by_module.key);
    VkPipeline pipeline;
    assert_int_equal(try_pipelines(1, &info, &pipeline), VK_PIPELINE_COMPILE_REQUIRED);
    assert_true(!pipeline && !mock.errors);
    info.pStages = raygen;
    const VkPipelineBinaryKeyKHR of_another = key_of(&info);
    assert_memory_not_equal(of_another.key, by_module.key, sizeof by_module.key);
}

/* Saves the binary of a pipeline, and returns the handle of its first group. */
static GroupHandle save_binary(Info info, VkPipelineBinaryDataKHR *data)
{
    info.pNext =
        &(VkPipelineCreateFlags2CreateInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
                                               NULL, VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR};
    const VkPipelineBinaryCreateInfoKHR source = {.pipeline = create(info, 0, 0, NULL)};
    const GroupHandle handle = handle_of(source.pipeline, 0);
    VkPipelineBinaryDataInfoKHR binary = {0};
    VkPipelineBinaryHandlesInfoKHR created = {.pipelineBinaryCount = 1, &binary.pipelineBinary};
    assert_int_equal(
        CALL(pipeline_binary_hooks, vkCreatePipelineBinariesKHR)(DEVICE, &source, NULL, &created),
        VK_SUCCESS);
    const VkReleaseCapturedPipelineDataInfoKHR release = {.pipeline = source.pipeline};
    assert_int_equal(CALL(pipeline_binary_hooks, vkReleaseCapturedPipelineDataKHR)(DEVICE, &release, NULL),
                     VK_SUCCESS);
    destroy(source.pipeline);

    const PFN_vkGetPipelineBinaryDataKHR get = CALL(pipeline_binary_hooks, vkGetPipelineBinaryDataKHR);
    VkPipelineBinaryKeyKHR key;
    assert_int_equal(get(DEVICE, &binary, &key, &data->dataSize, data->pData), VK_ERROR_NOT_ENOUGH_SPACE_KHR);
    assert_int_equal(get(DEVICE, &binary, &key, &data->dataSize, data->pData), VK_SUCCESS);
    CALL(pipeline_binary_hooks, vkDestroyPipelineBinaryKHR)(DEVICE, binary.pipelineBinary, NULL);
    return handle;
}

static void a_saved_binary_gives_the_same_pipeline_without_modules(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo other_code = {inline_code.sType, NULL, 0, sizeof raygen_words,
                                                 raygen_words};
    Stage stages[] = {hit_stages[0], hit_stages[1], hit_stages[2]};
    stages[1].pNext = &other_code;
    Info info = INFO(stages, hit_group);
    uint32_t saved[64];
    VkPipelineBinaryDataKHR data[3] = {{0, saved}, {sizeof words, (void *)words}};
    const GroupHandle original = save_binary(info, &data[0]);
    data[2] = (VkPipelineBinaryDataKHR){data[0].dataSize - 4, saved};

    VkPipelineBinaryKHR binaries[COUNT_OF(data)];
    const VkPipelineBinaryKeysAndDataKHR all = {COUNT_OF(data), (VkPipelineBinaryKeyKHR[COUNT_OF(data)]){{0}},
                                                data};
    const VkPipelineBinaryCreateInfoKHR source = {.pKeysAndDataInfo = &all};
    VkPipelineBinaryHandlesInfoKHR created = {.pipelineBinaryCount = COUNT_OF(data), binaries};
    assert_int_equal(
        CALL(pipeline_binary_hooks, vkCreatePipelineBinariesKHR)(DEVICE, &source, NULL, &created),
        VK_SUCCESS);
    for (uint32_t i = 0; i < COUNT_OF(stages); i++)
        stages[i].pNext = NULL;
    VkPipelineBinaryInfoKHR from = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, NULL, 1, binaries};
    info.pNext = &from;
    VkPipeline pipeline = create(info, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT, 0, NULL);
    const GroupHandle loaded = handle_of(pipeline, 0);
    assert_memory_equal(&loaded, &original, sizeof loaded);
    destroy(pipeline);

    /* One of the driver's, and one that is cut short. */
    for (from.pPipelineBinaries = binaries + 1; from.pPipelineBinaries < binaries + COUNT_OF(binaries);
         from.pPipelineBinaries++)
        expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "binary");
    for (uint32_t i = 0; i < COUNT_OF(binaries); i++)
        CALL(pipeline_binary_hooks, vkDestroyPipelineBinaryKHR)(DEVICE, binaries[i], NULL);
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

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    static Messenger messenger = {.info = {.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                           .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
                                           .pfnUserCallback = note_error}};
    log_add_messenger(&instance, &messenger);
    device = (Device){.handle = DEVICE,
                      .instance = &instance,
                      .allocator = {.pfnAllocation = mock_allocate,
                                    .pfnReallocation = mock_reallocate,
                                    .pfnFree = mock_free},
                      .enabled = {.ray_tracing = true, .ray_pipelines = true},
                      .next = {.CreatePipelineLayout = mock_layout,
                               .DestroyPipelineLayout = mock_destroy_layout,
                               .CreateShaderModule = mock_module,
                               .DestroyShaderModule = mock_destroy_module,
                               .CreateComputePipelines = mock_pipelines,
                               .DestroyPipeline = mock_destroy_pipeline,
                               .GetPipelineKey = mock_key,
                               .GetShaderModuleCreateInfoIdentifier = mock_identifier,
                               .CreatePipelineBinaries = mock_binaries,
                               .DestroyPipelineBinary = mock_destroy_binary}};
    if (registry_add(&loader_table, &device) != VK_SUCCESS)
        return 1;
    const struct CMUnitTest tests[] = {
        TEST(nested_libraries_follow_a_pipelines_own_stages_and_groups),
        TEST(a_handle_depends_on_code_stage_entry_point_and_constants_alone),
        TEST(a_handle_is_replayed_only_with_the_shaders_that_it_was_captured_with),
        TEST(each_flag_reaches_the_linker_or_the_driver),
        TEST(the_linked_shader_is_as_robust_as_any_of_its_stages_asks),
        TEST(a_batch_goes_on_after_a_failure_unless_told_to_return_early),
        TEST(a_deferred_creation_wants_one_thread_until_it_is_joined),
        TEST(bad_input_is_refused_with_one_line),
        TEST(libraries_count_towards_the_limits_of_stages_and_groups),
        TEST(ray_stages_leave_the_push_constant_ranges),
        TEST(the_driver_identifies_lowered_code_under_a_global_key_of_the_layers),
        TEST(an_identifier_of_a_ray_stage_gives_its_key_and_requires_compiling),
        TEST(a_saved_binary_gives_the_same_pipeline_without_modules),
        TEST(any_allocation_may_fail_and_nothing_leaks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
