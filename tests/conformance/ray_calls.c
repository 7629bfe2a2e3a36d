/* A shader goes on where it was, with all that it held, after a trace or a callable shader. */
#include "support/probe.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "rays_control_flow.h"
#include "rays_recursion.h"
#include "rays_shadows.h"
#include "rays_subgroups.h"

/* The host runs the same source as the shaders, and checks each word that it would log. */
static Reader flow_reader;

static void put(uint32_t word)
{
    expect_words(&flow_reader, WORDS(word));
}

static uint32_t visit(uint32_t value)
{
    put(value);
    return (value * 37 + 11) % 101;
}

#include "shaders/rays/control_flow.h"

static void expect_control_flow(Stage raygen, Stage miss)
{
    use_ray_device();
    const Group groups[] = {{.raygen = raygen},
                            {.miss = STAGE(visit_rmiss)},
                            {.closest_hit = STAGE(visit_rchit)},
                            {.miss = miss},
                            {.callable = STAGE(visit_rcall)}};
    TraceCall calls[120];
    for (uint32_t i = 0; i < COUNT(calls); i++)
        calls[i] = (TraceCall){.argument = i};
    const Log *logs =
        run_groups(1, COUNT(groups), groups, built(stacked_triangles(1), 0), COUNT(calls), calls);
    for (uint32_t i = 0; i < COUNT(calls); i++) {
        context("invocation %u", i);
        flow_reader = (Reader){&logs[i], 0};
        every_construct(i);
        every_construct(i + 7);
        expect_end(&flow_reader);
    }
}

TEST(calls_in_loops_switches_conditions_and_functions)
{
    expect_control_flow(STAGE(flow_rgen), STAGE(flow_rmiss));
}

TEST(calls_in_optimized_code)
{
    expect_control_flow(STAGE(optimized_flow_rgen), STAGE(optimized_flow_rmiss));
}

TEST(a_shadow_ray_runs_a_closest_hit_shader_only_if_its_flags_are_changed)
{
    use_ray_device();
    const Group groups[] = {{.raygen = STAGE(shadows_rgen)},
                            {.miss = STAGE(shadows_rmiss)},
                            {.closest_hit = STAGE(shadows_rchit)}};
    TraceCall calls[] = {ray_up(0, 2, 0), ray_up(0, 2, 0), ray_up(0, 2, 1)};
    calls[1].t_min = 1.5f;
    const Log *logs =
        run_groups(3, COUNT(groups), groups, built(stacked_triangles(2), 0), COUNT(calls), calls);
    expect_log(&logs[0], WORDS(100, 2, 10));
    expect_log(&logs[1], WORDS(101, 0, 10));
    expect_log(&logs[2], WORDS(201, 0, 100, 20, 10));
}

/* What the shaders of recursion.glsl log on their way back from `depth`. */
static void expect_levels(const Log *log, uint32_t depth, uint32_t argument)
{
    Reader reader = {log, 0};
    for (uint32_t level = depth; level > 0; level--) {
        if (level % 3 == 0) {
            expect_words(&reader, WORDS(7 * level));
            expect_float(&reader, (float)(50 + level));
        } else {
            const float x = (float)level / 128;
            expect_words(&reader, WORDS(level, 7 + level, 100 * level + (argument - level) % 3));
            expect_float(&reader, x);
            expect_float(&reader, (x + 0.5f) / 2);
        }
    }
    expect_words(&reader, WORDS(depth * (depth + 1) / 2));
    expect_end(&reader);
}

static Group *recursive_groups(void)
{
    const Group groups[] = {{.raygen = STAGE(tracing_rgen)},
                            {.miss = STAGE(tracing_rmiss)},
                            {.closest_hit = STAGE(tracing_rchit)}};
    return duplicate(groups, sizeof groups);
}

/* Invocation i tries to recurse to depth i + 1. */
static void expect_recursion(VkPipeline pipeline, uint32_t declared_depth, uint32_t count)
{
    TraceCall *calls = allocate(count, sizeof *calls);
    for (uint32_t i = 0; i < count; i++)
        calls[i].argument = i + 1;
    const Launch launch = plan_launch(pipeline, 3, built(stacked_triangles(1), 0), count, calls);
    const Log *logs = run_launch(&launch);
    for (uint32_t i = 0; i < count; i++) {
        context("depth %u", i + 1);
        expect_levels(&logs[i], i < declared_depth ? i + 1 : declared_depth, i + 1);
    }
}

TEST(hit_and_miss_shaders_recurse_to_each_depth_up_to_31)
{
    use_ray_device();
    expect_recursion(shared_pipeline(MAX_DEPTH, 3, recursive_groups()), MAX_DEPTH, MAX_DEPTH);
}

TEST(a_trace_past_the_declared_depth_runs_nothing)
{
    skip_unless_layered();
    use_ray_device();
    expect_recursion(shared_pipeline(MAX_DEPTH, 3, recursive_groups()), MAX_DEPTH, 100);
    expect_recursion(ray_pipeline(describe_pipeline(2, 3, recursive_groups())), 2, 100);
}

static Shader with_only_incoming_payloads(Shader shader)
{
    uint32_t *code = duplicate(shader.code, shader.size);
    for (uint32_t *at = code + 5; at < code + shader.size / sizeof *code; at += *at >> SpvWordCountShift) {
        const uint32_t opcode = *at & SpvOpCodeMask;
        uint32_t *storage = opcode == SpvOpTypePointer ? &at[2] : opcode == SpvOpVariable ? &at[3] : NULL;
        if (storage && *storage == SpvStorageClassRayPayloadKHR)
            *storage = SpvStorageClassIncomingRayPayloadKHR;
    }
    return (Shader){code, shader.size};
}

/* The specification forbids it, but programs do it. */
TEST(a_second_incoming_payload_serves_for_the_shaders_own_traces)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    use_ray_device();
    Group *groups = recursive_groups();
    groups[2].closest_hit.shader = with_only_incoming_payloads(groups[2].closest_hit.shader);
    expect_recursion(ray_pipeline(describe_pipeline(4, 3, groups)), 4, 4);
}

/* The default stack is only for two levels of callable shaders. */
static const VkPipelineDynamicStateCreateInfo dynamic_stack_size = {
    VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = 1,
    .pDynamicStates = &(const VkDynamicState){VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR}};

static const Log *run_callables(uint32_t count, const TraceCall *calls)
{
    const Group groups[] = {
        {.raygen = STAGE(calling_rgen)}, {.callable = STAGE(odd_rcall)}, {.callable = STAGE(even_rcall)}};
    VkRayTracingPipelineCreateInfoKHR info = describe_pipeline(0, COUNT(groups), groups);
    info.pDynamicState = &dynamic_stack_size;
    const Launch launch = plan_launch(ray_pipeline(info), COUNT(groups), NULL, count, calls);
    VkDeviceSize stack_size = 0;
    for (uint32_t i = 0; i < COUNT(groups); i++)
        stack_size += MAX_DEPTH * DEVICE_FUNCTION(vkGetRayTracingShaderGroupStackSizeKHR)(
                                      device.handle, launch.pipeline, i, VK_SHADER_GROUP_SHADER_GENERAL_KHR);
    bind_launch(commands(), &launch);
    DEVICE_FUNCTION(vkCmdSetRayTracingPipelineStackSizeKHR)(commands(), (uint32_t)stack_size);
    record_trace(commands(), TRACE_DIRECT, &launch.sbt, launch.size);
    return collect_logs(&launch);
}

static void expect_callable_levels(const Log *log, uint32_t depth)
{
    Reader reader = {log, 0};
    for (uint32_t level = depth; level > 0; level--)
        expect_words(&reader, WORDS(level, level % 2 ? 7 + level : 7 * level, 2 - level % 2));
    expect_words(&reader, WORDS(depth * (depth + 1) / 2));
    expect_end(&reader);
}

TEST(callable_shaders_nest_to_each_depth_up_to_31_with_a_dynamic_stack_size)
{
    use_ray_device();
    TraceCall calls[MAX_DEPTH];
    for (uint32_t i = 0; i < COUNT(calls); i++)
        calls[i] = (TraceCall){.argument = i + 1};
    const Log *logs = run_callables(COUNT(calls), calls);
    for (uint32_t i = 0; i < COUNT(calls); i++) {
        context("depth %u", i + 1);
        expect_callable_levels(&logs[i], i + 1);
    }
}

TEST(endless_callable_shaders_stop_at_the_end_of_the_stack)
{
    skip_unless_layered();
    use_ray_device();
    const Log *log = run_callables(1, &(TraceCall){.argument = UINT32_MAX});
    const uint32_t depth = log->count / 3;
    assert_in_range(depth, MAX_DEPTH, LOG_CAPACITY / 3 - 1);
    expect_callable_levels(log, depth);
}

TEST(callable_shaders_that_cannot_nest_as_deep_are_warned_of_if_the_stack_may_grow)
{
    skip_unless_layered();
    device_push(&(DeviceOptions){.ray_pipelines = true});
    const char *message = save_latest_message();
    Group groups[] = {{.raygen = STAGE(calling_rgen)}, {.callable = STAGE(long_rcall)}};
    VkRayTracingPipelineCreateInfoKHR info = describe_pipeline(0, COUNT(groups), groups);
    ray_pipeline(info);
    assert_null(strstr(message, "nest"));
    info.pDynamicState = &dynamic_stack_size;
    ray_pipeline(info);
    assert_non_null(strstr(message, "nest only 2 deep"));
}

TEST(subgroup_operations_span_only_the_invocations_of_one_shader)
{
    use_ray_device();
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    vkGetPhysicalDeviceProperties2(
        device.physical, &(VkPhysicalDeviceProperties2){
                             .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups});
    const bool offered = (subgroups.supportedStages & RAY_STAGES) == RAY_STAGES;
    REQUIRE(offered || !device.layered, "the ray stages have no subgroup operations");
    skip_unless(offered, "the ray stages have no subgroup operations");

    const Group groups[] = {{.raygen = STAGE(subgroups_rgen)},
                            {.callable = STAGE(first_rcall)},
                            {.callable = STAGE(second_rcall)}};
    TraceCall calls[70];
    for (uint32_t i = 0; i < COUNT(calls); i++)
        calls[i] = (TraceCall){.mask = 33, .argument = 1 + random_below(2)};
    const Log *logs = run_groups(0, COUNT(groups), groups, NULL, COUNT(calls), calls);
    for (uint32_t i = 0; i < COUNT(calls); i++)
        expect_log(&logs[i], WORDS(true, true, calls[i].argument == 1 ? 1 : 20, true, true, 33));
}
