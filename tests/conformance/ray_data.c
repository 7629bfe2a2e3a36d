/* What the shaders of a ray tracing pipeline can read: built-ins, payloads, records and push constants. */
#include "support/probe.h"

#include <string.h>

#include "rays_built_ins.h"
#include "rays_long_payloads.h"
#include "rays_members.h"
#include "rays_payloads.h"
#include "rays_positions.h"
#include "rays_shader_records.h"
#include "rays_unequal_payloads.h"
#include "rays_wide_payloads.h"

enum {
    HIT_KIND_FRONT = 0xFE,
    HIT_KIND_BACK = 0xFF,
    HIT_KIND_REPORTED = 77,
};

/* One invocation of built_ins.glsl. */
typedef struct Invocation {
    Reader reader;
    uint32_t index;
    VkTraceRaysIndirectCommandKHR size;
    TraceCall call;
    /* Unless it misses. */
    Hit hit;
    uint32_t hit_kind;
    Transform transform;
    Vec object_origin, object_direction;
} Invocation;

static void expect_launch(Invocation *at)
{
    const VkTraceRaysIndirectCommandKHR size = at->size;
    const uint32_t row = at->index / size.width;
    expect_words(&at->reader, WORDS(at->index % size.width, row % size.height, row / size.height));
    expect_words(&at->reader, WORDS(size.width, size.height, size.depth));
}

static void expect_ray(Invocation *at, float t_max)
{
    expect_launch(at);
    expect_vec(&at->reader, at->call.origin);
    expect_vec(&at->reader, at->call.direction);
    expect_float(&at->reader, at->call.t_min);
    expect_float(&at->reader, t_max);
    expect_words(&at->reader, WORDS(at->call.flags, at->call.mask));
}

static void expect_primitive(Invocation *at, float t_max)
{
    expect_ray(at, t_max);
    expect_words(&at->reader,
                 WORDS(at->hit.instance, at->hit.custom_index, at->hit.geometry, at->hit.primitive));
    expect_vec(&at->reader, at->object_origin);
    expect_vec(&at->reader, at->object_direction);
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 3; row++)
            expect_float(&at->reader, at->transform.matrix[row][column]);
    expect_vec(&at->reader, at->object_origin);
    expect_vec(&at->reader, at->object_direction);
}

static void expect_invocation(Invocation *at)
{
    expect_launch(at);
    if (at->hit.kind == HIT_NONE)
        expect_ray(at, at->call.t_max);
    if (at->hit.kind == HIT_AABB)
        expect_primitive(at, at->call.t_max);
    /* Any hit, then closest hit. */
    for (int shader = 0; shader < 2 && at->hit.kind != HIT_NONE; shader++) {
        expect_primitive(at, at->hit.t);
        expect_words(&at->reader, WORDS(at->hit_kind));
        expect_vec(&at->reader, vec(at->hit.u, at->hit.v, at->hit.t));
    }
    expect_launch(at);
    expect_end(&at->reader);
}

/* A ray that passes the instance's third primitive, at z = 3, when t = 2. It starts beyond the other two, or
 * comes from above and ends before them. */
static Invocation aim(const Instance *instance, uint32_t index, uint32_t kind, bool from_above)
{
    Invocation at = {
        .hit = {kind, index, instance->custom_index, .geometry = 1, .primitive = 2, .t = 2, .u = 0.3125f,
                .v = 0.5f},
        .hit_kind = from_above ? HIT_KIND_FRONT : HIT_KIND_BACK,
        .transform = instance->transform,
        .object_origin = vec(0.125f, 0, from_above ? 3.5f : 2.5f),
        .object_direction = vec(0, 0, from_above ? -0.25f : 0.25f),
    };
    if (kind == HIT_AABB) {
        at.hit.u = 0.25f;
        at.hit_kind = HIT_KIND_REPORTED;
    }
    const Vec origin = transformed(&at.transform, at.object_origin);
    const Vec ahead = transformed(&at.transform, plus(at.object_origin, at.object_direction));
    at.call = (TraceCall){origin,
                          minus(ahead, origin),
                          .t_min = 0.125f,
                          .t_max = kind == HIT_NONE ? 0.75f : 3,
                          .flags = from_above ? RAY_NO_OPAQUE : RAY_CULL_OPAQUE,
                          .mask = 0x41 + 2 * index,
                          .sbt_offset = 2,
                          .miss = 1,
                          .argument = 4};
    return at;
}

/* Its second geometry is a stack of three, and no ray reaches its first. */
static const AccelStruct *two_geometries(Geometry (*stack)(uint32_t count))
{
    const Geometry geometries[] = {stack(1), stack(3)};
    return build(describe(0, COUNT(geometries), geometries));
}

static void expect_built_ins(bool after_nested_trace)
{
    use_ray_device();
    const Geometry placed = instances(3);
    placed.instances[0] = instance_of(built(stacked_triangles(1), 0), translation(vec(0, 0, -60)));
    placed.instances[0].mask = 0x80;
    for (uint32_t i = 1; i < placed.count; i++) {
        placed.instances[i] =
            instance_of(two_geometries(i == 1 ? stacked_triangles : stacked_aabbs), random_transform(2));
        placed.instances[i].transform.matrix[0][3] += 20 * (float)i;
        placed.instances[i].custom_index = 0xABCDE0 + i;
        placed.instances[i].sbt_offset = i - 1;
    }
    const VkTraceRaysIndirectCommandKHR size = {2, 3, 4};
    Invocation all[2 * 3 * 4];
    TraceCall calls[COUNT(all)];
    for (uint32_t i = 0; i < COUNT(all); i++) {
        const uint32_t kind = i % 3, instance = kind == HIT_AABB ? 2 : 1;
        all[i] = aim(&placed.instances[instance], instance, kind, i % 2);
        calls[i] = all[i].call;
    }

    const Stage closest_hit = STAGE(built_ins_rchit), any_hit = STAGE(built_ins_rahit);
    const Group groups[] = {
        {.raygen = STAGE(built_ins_rgen)},
        {.miss = STAGE(built_ins_rmiss)},
        {.closest_hit = closest_hit, .any_hit = any_hit},
        {.closest_hit = closest_hit, .any_hit = any_hit, .intersection = STAGE(built_ins_rint)},
        {.callable = STAGE(built_ins_rcall)}};
    Launch launch = plan_launch(shared_pipeline(2, COUNT(groups), groups), COUNT(groups), built(placed, 0),
                                COUNT(calls), calls);
    launch.size = size;
    launch.constants[0] = after_nested_trace;
    const Log *logs = run_launch(&launch);
    for (uint32_t i = 0; i < COUNT(all); i++) {
        context("invocation %u", i);
        all[i].reader = (Reader){&logs[i], 0};
        all[i].index = i;
        all[i].size = size;
        expect_invocation(&all[i]);
    }
}

TEST(each_stage_reads_every_built_in)
{
    expect_built_ins(false);
}

TEST(a_nested_trace_changes_no_built_in)
{
    skip_on_native_lavapipe("it then gives the nested ray's cull mask and instance");
    expect_built_ins(true);
}

TEST(hit_shaders_fetch_the_positions_of_their_triangle)
{
    push_device_with_position_fetch((DeviceOptions){.ray_pipelines = true});
    const Geometry geometry = stacked_triangles(3), placed = instances(1);
    jitter(geometry, 0.1f);
    placed.instances[0] = instance_of(built(geometry, VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR),
                                      translation(vec(5, 0, 0)));
    const Group groups[] = {probe_groups()[RAYGEN_GROUP],
                            {.closest_hit = STAGE(positions_rchit), .any_hit = STAGE(positions_rahit)}};
    TraceCall call = ray_up(5, 1, 0);
    call.t_min = 1.5f;
    call.t_max = 2.5f;
    Reader reader = {run_groups(1, COUNT(groups), groups, built(placed, 0), 1, &call), 0};
    for (uint32_t i = 0; i < 2 * 3; i++)
        expect_vec(&reader, *corner(geometry, 1, i % 3));
    expect_words(&reader, WORDS(RAYGEN_RAN));
    expect_end(&reader);
}

/* What payloads.glsl logs of mixed(n). */
static void expect_mixed(Reader *reader, uint32_t n)
{
    expect_words(reader, WORDS(n, n & 1, (n >> 1) & 1, (n >> 2) & 1));
    for (uint32_t i = 0; i < 6; i++)
        expect_float(reader, (float)(n + i));
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t inner = n + 6 + i;
        expect_words(reader, WORDS(inner % 2, -inner));
        expect_vec(reader, vec((float)inner, (float)inner + 0.5f, (float)inner + 1.5f));
        expect_words(reader, WORDS(n + 8 + 2 * i, n + 9 + 2 * i));
    }
}

TEST(payloads_and_callable_data_of_nested_types_pass_both_ways)
{
    use_ray_device();
    const Group groups[] = {{.raygen = STAGE(payloads_rgen)},
                            {.miss = STAGE(payloads_rmiss)},
                            {.closest_hit = STAGE(payloads_rchit), .any_hit = STAGE(payloads_rahit)},
                            {.callable = STAGE(payloads_rcall)}};
    TraceCall calls[10];
    for (uint32_t i = 0; i < COUNT(calls); i++) {
        calls[i] = ray_up(0, 2, i);
        calls[i].miss = 1;
    }
    const Log *logs =
        run_groups(1, COUNT(groups), groups, built(stacked_triangles(1), 0), COUNT(calls), calls);
    for (uint32_t i = 0; i < COUNT(calls); i++) {
        context("invocation %u", i);
        Reader reader = {&logs[i], 0};
        const bool ignored = i % 2;
        const uint32_t after_any_hit = i + 1003;
        expect_mixed(&reader, i);
        if (!ignored) {
            expect_mixed(&reader, after_any_hit + 5);
            expect_mixed(&reader, after_any_hit + 5 + 50);
        }
        expect_mixed(&reader, after_any_hit);
        expect_mixed(&reader, after_any_hit + (ignored ? 101 : 10007));
        expect_words(&reader, WORDS(99));
        expect_end(&reader);
    }
}

TEST(a_payload_holds_bytes_halves_long_integers_and_pointers)
{
    device_push_with((DeviceOptions){.ray_pipelines = true, .shader_int64 = true},
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES);
    const VkPhysicalDeviceShaderFloat16Int8Features *features = device.options.features;
    skip_unless(features->shaderInt8 && device.features.shaderInt64,
                "the device lacks 8-bit or 64-bit integers");
    const Group groups[] = {{.raygen = STAGE(wide_rgen)}, {.miss = STAGE(wide_rmiss)}};
    const TraceCall call = ray_up(AT_NOTHING, 1, 100);
    Launch launch = plan_launch(shared_pipeline(1, COUNT(groups), groups), COUNT(groups),
                                built(stacked_triangles(1), 0), 1, &call);
    const Buffer words = buffer_with_data("words", (uint32_t[]){11, 22}, 8, 0);
    memcpy(launch.constants, &words.address, sizeof words.address);

    Reader reader = {run_launch(&launch), 0};
    expect_words(&reader, WORDS(100, 101, 102));
    expect_vec(&reader, vec(100, 0.5f, -2));
    expect_words(&reader, WORDS(11, ~0u, 3, 4));
    expect_words(&reader, WORDS((100 + 200) % 256, 0, 101));
    expect_vec(&reader, vec(-2, 0.5f, 100));
    expect_words(&reader, WORDS(22, 3, ~0u, ~0u));
    expect_end(&reader);
}

TEST(payloads_and_variables_of_hundreds_of_words_outlast_calls)
{
    use_ray_device();
    const Group groups[] = {{.raygen = STAGE(long_rgen)}, {.miss = STAGE(long_rmiss)}};
    const TraceCall call = ray_up(AT_NOTHING, 1, 7);
    const Log *logs = run_groups(2, COUNT(groups), groups, built(stacked_triangles(1), 0), 1, &call);
    /* Each run of the miss shader counts its wrong words, and then the ray generation shader does. */
    expect_log(logs, WORDS(0, 0, 0, 0, 0, 0));
}

TEST(each_member_of_a_struct_outlasts_the_calls_before_it_is_read)
{
    use_ray_device();
    const Group groups[] = {{.raygen = STAGE(members_rgen)}, {.callable = STAGE(doubling_rcall)}};
    const Log *logs = run_groups(0, COUNT(groups), groups, NULL, 1, &(TraceCall){.argument = 100});
    expect_log(logs, WORDS(2, 103, 2 * 113, 110, 112, 102, 2 * (2 * 110 + 202) + 202));
}

TEST(long_variables_outlast_many_calls)
{
    use_ray_device();
    const Group groups[] = {{.raygen = STAGE(sites_rgen)}, {.callable = STAGE(count_rcall)}};
    expect_log(run_groups(0, COUNT(groups), groups, NULL, 1, &(TraceCall){.argument = 7}),
               WORDS(32, 2, 0, 0));
}

enum {
    DECLARES_NONE = 1,
    DECLARES_FEWER,
    DECLARES_MORE,
    DECLARES_FEWER_AND_TRACES,
    DECLARES_NONE_AND_TRACES,
};

/* The specification forbids such shaders, but programs have them. The caller's payload is 1 to 6. */
static const Log *run_unequal(float x, uint32_t group)
{
    const Group groups[] = {
        {.raygen = STAGE(unequal_rgen)},
        [DECLARES_NONE] = {.miss = STAGE(none_rmiss)},
        [DECLARES_FEWER] = {.miss = STAGE(fewer_rmiss)},
        [DECLARES_MORE] = {.miss = STAGE(more_rmiss)},
        [DECLARES_FEWER_AND_TRACES] = {.miss = STAGE(fewer_and_tracing_rmiss)},
        [DECLARES_NONE_AND_TRACES] = {.closest_hit = STAGE(none_and_tracing_rchit),
                                      .any_hit = STAGE(none_rahit)},
    };
    const TraceCall call = ray_up(x, group, 0);
    return run_groups(2, COUNT(groups), groups, triangles_and_aabb(1), 1, &call);
}

TEST(what_a_shader_does_not_declare_of_the_payload_is_kept)
{
    use_ray_device();
    expect_log(run_unequal(AT_NOTHING, DECLARES_NONE), WORDS(100, 1, 2, 3, 4, 5, 6));
    expect_log(run_unequal(AT_NOTHING, DECLARES_FEWER), WORDS(11, 12, 3, 4, 5, 6));
    expect_log(run_unequal(AT_NOTHING, DECLARES_FEWER_AND_TRACES), WORDS(80, 81, 73, 81, 2, 3, 4, 5, 6));
    expect_log(run_unequal(AT_TRIANGLE, DECLARES_NONE_AND_TRACES), WORDS(100, 80, 81, 73, 1, 2, 3, 4, 5, 6));
}

TEST(a_shader_may_declare_more_of_the_payload_than_its_caller)
{
    skip_unless_layered();
    use_ray_device();
    expect_log(run_unequal(AT_NOTHING, DECLARES_MORE), WORDS(20, 21, 22, 23, 24, 25));
}

/* Word i of the data is the float first + i. */
static void number_words(uint32_t *words, uint32_t count, uint32_t first)
{
    for (uint32_t i = 0; i < count; i++)
        memcpy(&words[i], &(float){(float)(first + i)}, sizeof(float));
}

static void expect_record_and_constant(Reader *reader, uint32_t record, uint32_t argument, uint32_t constant)
{
    const uint32_t read[] = {0, 4, 5, 6, 8, 10, 9 + 2 * argument, 13 + 2 * argument, 22 + argument};
    for (uint32_t i = 0; i < COUNT(read); i++)
        expect_float(reader, (float)(100 * record + read[i]));
    expect_float(reader, (float)(1000 + constant));
}

TEST(each_stage_reads_its_shader_record_and_the_push_constants_by_its_own_layout)
{
    use_ray_device();
    const Group groups[] = {{.raygen = STAGE(records_rgen)},
                            {.closest_hit = STAGE(records_rchit)},
                            {.callable = STAGE(records_rcall)}};
    const TraceCall calls[] = {ray_up(0, 1, 0), ray_up(0, 1, 1)};
    Launch launch = plan_launch(shared_pipeline(1, COUNT(groups), groups), COUNT(groups),
                                built(stacked_triangles(1), 0), COUNT(calls), calls);
    SbtRecord *records = sbt_records(launch.pipeline, COUNT(groups));
    for (uint32_t i = 0; i < COUNT(groups); i++)
        number_words(records[i].data, COUNT(records[i].data), 100 * i);
    launch.sbt = sbt_of(COUNT(groups), records);
    number_words(launch.constants, COUNT(launch.constants), 1000);

    const Log *logs = run_launch(&launch);
    for (uint32_t i = 0; i < COUNT(calls); i++) {
        Reader reader = {&logs[i], 0};
        expect_record_and_constant(&reader, 2, i, 5);
        expect_record_and_constant(&reader, 1, i, 24 + i);
        expect_record_and_constant(&reader, 0, i, 31 * i);
        expect_end(&reader);
    }
}
