/* What the device offers of ray tracing pipelines, and the ways to create one. */
#include "support/mock.h"
#include "support/probe.h"

#include <pthread.h>

#include "rays_launch.h"

TEST(the_features_and_limits_are_those_that_direct3d_12_needs)
{
    skip_unless_layered();
    use_ray_device();
    const VkPhysicalDeviceRayTracingPipelineFeaturesKHR features = device.ray_pipeline_features;
    assert_true(features.rayTracingPipeline && features.rayTracingPipelineTraceRaysIndirect &&
                features.rayTraversalPrimitiveCulling &&
                features.rayTracingPipelineShaderGroupHandleCaptureReplay);
    VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR};
    device_get_features(&maintenance);
    assert_true(maintenance.rayTracingPipelineTraceRaysIndirect2);

    const VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits = ray_pipeline_properties();
    assert_int_equal(limits.shaderGroupHandleSize, HANDLE_SIZE);
    assert_int_equal(limits.maxRayRecursionDepth, MAX_DEPTH);
    assert_in_range(limits.shaderGroupBaseAlignment, 1, 64);
    assert_in_range(limits.shaderGroupHandleAlignment, 1, 32);
    assert_true(limits.maxShaderGroupStride >= 4096 && limits.maxRayHitAttributeSize >= 32 &&
                limits.maxRayDispatchInvocationCount >= 1u << 30);
}

/* Of one shader that calls nothing, and so is quick to compile. */
static VkRayTracingPipelineCreateInfoKHR describe_small(void)
{
    return describe_pipeline(0, 1, &(Group){.raygen = STAGE(count_rgen)});
}

/* Its one invocation adds 1 to the first word. */
static void expect_small_runs(VkPipeline pipeline)
{
    const Launch launch = plan_launch(pipeline, 1, NULL, 1, &(TraceCall){.argument = 0});
    assert_int_equal(run_launch(&launch)->count, 1);
}

static void own_and_run(uint32_t count, const VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++)
        OWN(vkDestroyPipeline, pipelines[i]);
    for (uint32_t i = 0; i < count; i++)
        expect_small_runs(pipelines[i]);
}

TEST(one_call_creates_a_pipeline_and_its_derivative)
{
    use_ray_device();
    VkRayTracingPipelineCreateInfoKHR infos[] = {describe_small(), describe_small()};
    infos[0].flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
    infos[1].flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT |
                     VK_PIPELINE_CREATE_RAY_TRACING_NO_NULL_MISS_SHADERS_BIT_KHR;
    infos[1].basePipelineIndex = 0;
    VkPipeline pipelines[COUNT(infos)];
    CHECK(try_ray_pipelines(VK_NULL_HANDLE, COUNT(infos), infos, pipelines));
    own_and_run(COUNT(pipelines), pipelines);
}

/* Joins, and reads the result, even if nothing was deferred: programs do. */
TEST(a_deferred_creation_completes)
{
    skip_on_native_lavapipe("it answers VK_SUCCESS");
    use_ray_device();
    const VkRayTracingPipelineCreateInfoKHR info = describe_small();
    VkDeferredOperationKHR operation = deferred_operation();
    VkPipeline pipeline;
    VkResult result = DEVICE_FUNCTION(vkCreateRayTracingPipelinesKHR)(
        device.handle, operation, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    REQUIRE(result == VK_OPERATION_DEFERRED_KHR || result == VK_OPERATION_NOT_DEFERRED_KHR,
            "the result is %d", result);
    do
        result = DEVICE_FUNCTION(vkDeferredOperationJoinKHR)(device.handle, operation);
    while (result == VK_THREAD_IDLE_KHR);
    CHECK(result);
    CHECK(DEVICE_FUNCTION(vkGetDeferredOperationResultKHR)(device.handle, operation));
    own_and_run(1, &pipeline);
}

static VkPipelineCache pipeline_cache(size_t size, const void *data)
{
    const VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, NULL, 0, size,
                                            data};
    VkPipelineCache cache;
    CHECK(vkCreatePipelineCache(device.handle, &info, NULL, &cache));
    OWN(vkDestroyPipelineCache, cache);
    return cache;
}

TEST(a_pipeline_cache_is_saved_and_loaded)
{
    use_ray_device();
    const VkRayTracingPipelineCreateInfoKHR info = describe_small();
    VkPipeline pipelines[2];
    VkPipelineCache cache = pipeline_cache(0, NULL);
    CHECK(try_ray_pipelines(cache, 1, &info, &pipelines[0]));
    size_t size;
    CHECK(vkGetPipelineCacheData(device.handle, cache, &size, NULL));
    void *data = allocate(1, size);
    CHECK(vkGetPipelineCacheData(device.handle, cache, &size, data));
    CHECK(try_ray_pipelines(pipeline_cache(size, data), 1, &info, &pipelines[1]));
    own_and_run(COUNT(pipelines), pipelines);
}

/* With an allocator, the layer compiles no kernels of its own meanwhile. */
TEST(the_driver_gets_the_cache_and_nothing_of_ray_tracing)
{
    push_mock_device(&(MockDriver){0}, (DeviceOptions){.ray_pipelines = true, .count_allocations = true});
    const VkRayTracingPipelineCreateInfoKHR info = describe_small();
    const uint32_t before = mock.cached_pipelines;
    VkPipeline pipeline;
    CHECK(try_ray_pipelines(pipeline_cache(0, NULL), 1, &info, &pipeline));
    assert_int_equal(mock.cached_pipelines, before + 1);
    own_and_run(1, &pipeline);
    assert_int_equal(mock.ray_tracing_seen, 0);
}

TEST(a_pipeline_that_may_not_be_compiled_is_either_null_or_complete)
{
    device_push_with((DeviceOptions){.ray_pipelines = true},
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_CREATION_CACHE_CONTROL_FEATURES);
    VkRayTracingPipelineCreateInfoKHR infos[] = {describe_small(), describe_small()};
    infos[0].flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipelines[COUNT(infos)];
    const VkResult result = try_ray_pipelines(VK_NULL_HANDLE, COUNT(infos), infos, pipelines);
    const uint32_t refused = pipelines[0] == VK_NULL_HANDLE;
    assert_int_equal(result, refused ? VK_PIPELINE_COMPILE_REQUIRED : VK_SUCCESS);
    own_and_run(COUNT(pipelines) - refused, pipelines + refused);
}

TEST(creation_feedback_is_written)
{
    skip_on_native_lavapipe("it writes none");
    use_ray_device();
    const VkFlags unwritten = 0x80000000;
    VkPipelineCreationFeedback whole = {unwritten, 0}, stage = {unwritten, 0};
    VkRayTracingPipelineCreateInfoKHR info = describe_small();
    info.pNext = &(VkPipelineCreationFeedbackCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, NULL, &whole, 1, &stage};
    expect_small_runs(ray_pipeline(info));
    assert_true(!device.layered || whole.flags & VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT);
    assert_false((whole.flags | stage.flags) & unwritten);
}

TEST(the_flags_of_maintenance5_make_a_library)
{
    device_push_with(
        (DeviceOptions){.ray_pipelines = true, .extensions = EXTENSIONS(VK_KHR_MAINTENANCE_5_EXTENSION_NAME)},
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR);
    VkPipelineCreateFlags2CreateInfoKHR flags = {VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
                                                 NULL, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR};
    VkRayTracingPipelineCreateInfoKHR info = with_libraries(describe_small(), 0, 0, NULL);
    info.pNext = &flags;
    VkPipeline library = ray_pipeline(info);
    flags.flags = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT;
    info = with_libraries(describe_pipeline(0, 0, NULL), 0, 1, &library);
    info.pNext = &flags;
    expect_small_runs(ray_pipeline(info));
}

typedef struct Linker {
    pthread_t thread;
    const VkRayTracingPipelineCreateInfoKHR *info;
    VkPipeline *pipeline;
    VkResult result;
} Linker;

static void *link_pipeline(void *argument)
{
    Linker *linker = argument;
    linker->result = try_ray_pipelines(VK_NULL_HANDLE, 1, linker->info, linker->pipeline);
    return NULL;
}

TEST(many_threads_link_one_library_at_once)
{
    use_ray_device();
    VkPipeline library =
        ray_pipeline(with_libraries(describe_small(), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL));
    const VkRayTracingPipelineCreateInfoKHR info = with_libraries(describe_small(), 0, 1, &library);
    VkPipeline pipelines[6];
    Linker linkers[COUNT(pipelines)];
    for (uint32_t i = 0; i < COUNT(linkers); i++) {
        linkers[i] = (Linker){.info = &info, .pipeline = &pipelines[i]};
        assert_int_equal(pthread_create(&linkers[i].thread, NULL, link_pipeline, &linkers[i]), 0);
    }
    for (uint32_t i = 0; i < COUNT(linkers); i++)
        pthread_join(linkers[i].thread, NULL);
    for (uint32_t i = 0; i < COUNT(linkers); i++)
        CHECK(linkers[i].result);
    own_and_run(COUNT(pipelines), pipelines);
}
