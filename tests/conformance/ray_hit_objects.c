/* Hit objects, of both extensions for invocation reordering. Most tests compare with a plain trace, which
 * ray_data.c checks. */
#include "support/probe.h"

#include "shaders/rays/hit_objects.h"

#include <math.h>
#include <string.h>

#include "rays_built_ins.h"
#include "rays_hit_objects.h"
#include "rays_positions.h"

typedef enum Extension {
    NV,
    EXT,
} Extension;

enum {
    LOGS_MISS = 1,
    LOGS_TRIANGLE,
    LOGS_AABB,
    PROBES_MISS,
    PROBES_HIT,
    LOGS_POSITIONS,
    COUNTS_LEVELS,
    PROBES_CALL = PROBED_CALLABLE,
    DEPTH = 3,
};

typedef struct Scene {
    const AccelStruct *tlas;
    TraceCall triangle, aabb, nothing;
} Scene;

/* It passes the third primitive when t = 2, and no other. */
static TraceCall aim(const Instance *instance, uint32_t group)
{
    const Vec origin = transformed(&instance->transform, vec(0.125f, 0, 2.5f));
    const Vec ahead = transformed(&instance->transform, vec(0.125f, 0, 2.75f));
    return (TraceCall){origin,       minus(ahead, origin), .t_min = 0.125f,  .t_max = 3, .flags = RAY_OPAQUE,
                       .mask = 0x43, .sbt_offset = group,  .miss = LOGS_MISS};
}

/* Neither the instance, the geometry nor the primitive of a hit is the first. */
static Scene prepare(void)
{
    use_ray_device();
    skip_unless_layered();
    skip_unless(!validation_is_above(), "it may predate the instructions");
    const Geometry placed = instances(3);
    for (uint32_t i = 0; i < placed.count; i++) {
        Geometry (*stack)(uint32_t) = i == 2 ? stacked_aabbs : stacked_triangles;
        const Geometry geometries[] = {stack(1), stack(3)};
        placed.instances[i] =
            instance_of(build(describe(0, COUNT(geometries), geometries)), random_transform(2));
        placed.instances[i].transform.matrix[0][3] += 40 * (float)i;
        placed.instances[i].custom_index = 500 + i;
    }
    Scene scene = {built(placed, 0), .triangle = aim(&placed.instances[1], LOGS_TRIANGLE),
                   .aabb = aim(&placed.instances[2], LOGS_AABB)};
    scene.nothing = scene.triangle;
    scene.nothing.t_max = 0.75f;
    return scene;
}

static const Log *run_calls(Extension extension, const Scene *scene, uint32_t count, const TraceCall *calls)
{
    const Stage closest_hit = STAGE(built_ins_rchit);
    const Group groups[] = {
        {.raygen = extension == NV ? STAGE(objects_nv_rgen) : STAGE(objects_ext_rgen)},
        [LOGS_MISS] = {.miss = STAGE(built_ins_rmiss)},
        [LOGS_TRIANGLE] = {.closest_hit = closest_hit},
        [LOGS_AABB] = {.closest_hit = closest_hit, .intersection = STAGE(built_ins_rint)},
        [PROBES_MISS] = probe_groups()[MISS_GROUP],
        [PROBES_HIT] = probe_groups()[TRIANGLE_GROUP],
        [LOGS_POSITIONS] = {.closest_hit = STAGE(positions_rchit)},
        [COUNTS_LEVELS] = {.closest_hit = extension == NV ? STAGE(levels_nv_rchit) : STAGE(levels_ext_rchit)},
        [PROBES_CALL] = probe_groups()[CALLABLE_GROUP],
    };
    return run_groups(DEPTH, COUNT(groups), groups, scene->tlas, count, calls);
}

static Log run(Extension extension, const Scene *scene, TraceCall call, uint32_t mode)
{
    context("extension %d, mode %u, group %u, t_max %g", extension, mode, call.sbt_offset, call.t_max);
    call.argument = mode;
    return *run_calls(extension, scene, 1, &call);
}

/* Integers are equal, and floats close. */
static void expect_rest(Reader *reader, const Log *expected, uint32_t first)
{
    assert_true(first < expected->count);
    for (uint32_t i = first; i < expected->count; i++) {
        float value;
        memcpy(&value, &expected->words[i], sizeof value);
        if (fpclassify(value) == FP_SUBNORMAL)
            expect_words(reader, 1, &expected->words[i]);
        else if (value == 0 && reader->log->words[reader->next] < 1u << 23)
            expect_words(reader, WORDS(0));
        else
            expect_float(reader, value);
    }
    expect_end(reader);
}

/* Of a plain trace's log, the first `skipped` words are left out. */
static void expect_as_traced(Extension extension, const Scene *scene, TraceCall call, uint32_t mode,
                             uint32_t skipped)
{
    const Log expected = run(extension, scene, call, PLAIN_TRACE), actual = run(extension, scene, call, mode);
    expect_rest(&(Reader){&actual, 0}, &expected, skipped);
}

static void expect_all_as_traced(Extension extension, const Scene *scene, uint32_t mode)
{
    expect_as_traced(extension, scene, scene->triangle, mode, 0);
    expect_as_traced(extension, scene, scene->aabb, mode, 0);
    expect_as_traced(extension, scene, scene->nothing, mode, 0);
}

static void expect_run(Extension extension, const Scene *scene, TraceCall call, uint32_t mode, uint32_t count,
                       const uint32_t *words)
{
    const Log log = run(extension, scene, call, mode);
    expect_log(&log, count, words);
}

static TraceCall probing(TraceCall call)
{
    call.sbt_offset = PROBES_HIT;
    call.miss = PROBES_MISS;
    return call;
}

#define RAN_ANY_HIT RAN(PROBE_ANY_HIT, PROBES_HIT)
#define RAN_HIT RAN(PROBE_CLOSEST_HIT, PROBES_HIT)
#define RAN_MISS RAN(PROBE_MISS, PROBES_MISS)

TEST(tracing_and_then_executing_is_a_trace)
{
    const Scene scene = prepare();
    expect_all_as_traced(NV, &scene, TRACE_THEN_EXECUTE);
    expect_all_as_traced(EXT, &scene, TRACE_THEN_EXECUTE);
    expect_all_as_traced(EXT, &scene, FUSE_EXECUTION);
    expect_all_as_traced(EXT, &scene, FUSE_ALL);

    TraceCall call = probing(scene.triangle);
    call.flags = 0;
    expect_run(EXT, &scene, call, TRACE_THEN_EXECUTE, WORDS(RAN_ANY_HIT, RAN_HIT));
    call.flags = RAY_SKIP_CLOSEST_HIT_SHADER;
    expect_run(EXT, &scene, call, TRACE_THEN_EXECUTE, WORDS(RAN_ANY_HIT));
}

TEST(the_getters_give_what_the_built_ins_would)
{
    const Scene scene = prepare();
    for (Extension each = NV; each <= EXT; each++) {
        expect_all_as_traced(each, &scene, LOG_GETTERS);
        expect_run(each, &scene, probing(scene.triangle), LOG_RECORD, WORDS(0, 0, 1, PROBES_HIT, PROBES_HIT));
        expect_run(each, &scene, probing(scene.nothing), LOG_RECORD,
                   WORDS(0, 1, 0, PROBES_MISS, PROBES_MISS));
    }
    TraceCall call = scene.triangle;
    call.sbt_offset = LOGS_POSITIONS;
    expect_as_traced(EXT, &scene, call, LOG_VERTICES, 0);
}

/* Recording gives a ray every bit of the mask, and the NV extension gives it no flags. */
static TraceCall as_recorded(TraceCall call)
{
    call.mask = 0xff;
    call.flags = 0;
    return call;
}

TEST(a_miss_or_nothing_can_be_recorded_without_a_trace)
{
    const Scene scene = prepare();
    for (Extension each = NV; each <= EXT; each++) {
        TraceCall call = as_recorded(scene.nothing);
        call.flags = each == EXT ? RAY_CULL_OPAQUE : 0;
        expect_as_traced(each, &scene, call, RECORD_MISS, 0);
        expect_run(each, &scene, probing(scene.triangle), RECORD_MISS, WORDS(RAN_MISS));
        expect_run(each, &scene, scene.triangle, RECORD_EMPTY, WORDS(1, 0, 0, 0, 0x3f800000));
    }
}

TEST(a_hit_can_be_recorded_from_its_indices)
{
    const Scene scene = prepare();
    TraceCall positions = as_recorded(scene.triangle);
    positions.sbt_offset = LOGS_POSITIONS - 1;
    positions.sbt_stride = 1;
    for (uint32_t mode = RECORD_HIT; mode <= RECORD_HIT_WITH_INDEX; mode++) {
        expect_as_traced(NV, &scene, as_recorded(scene.triangle), mode, 0);
        expect_as_traced(NV, &scene, as_recorded(scene.aabb), mode, 0);
        expect_as_traced(NV, &scene, positions, mode, 0);
    }
    expect_run(NV, &scene, scene.triangle, RECORD_HIT_OF_NO_INSTANCE, 0, NULL);
}

TEST(a_hit_can_be_recorded_from_a_ray_query)
{
    const Scene scene = prepare();
    expect_as_traced(EXT, &scene, scene.triangle, RECORD_FROM_QUERY, 0);
    expect_run(EXT, &scene, scene.nothing, RECORD_FROM_QUERY, 0, NULL);

    TraceCall call = scene.aabb;
    call.flags |= RAY_SKIP_CLOSEST_HIT_SHADER;
    const uint32_t of_intersection = run(EXT, &scene, call, PLAIN_TRACE).count;
    expect_as_traced(EXT, &scene, scene.aabb, RECORD_FROM_QUERY, of_intersection);
}

TEST(a_query_is_recorded_after_other_queries_and_shaders)
{
    const Scene scene = prepare();
    expect_run(EXT, &scene, probing(scene.triangle), RECORD_TWO_QUERIES,
               WORDS(RAN(PROBE_CALLABLE, PROBES_CALL), RAN_HIT, false, true, 1, 2, RAN_HIT));
}

TEST(an_object_can_be_given_another_record)
{
    const Scene scene = prepare();
    TraceCall call = scene.triangle;
    call.miss = PROBES_HIT;
    expect_run(EXT, &scene, call, EXECUTE_MISS_INDEX, WORDS(RAN_HIT));
}

TEST(objects_outlast_the_traces_and_shaders_of_others)
{
    const Scene scene = prepare();
    for (Extension each = NV; each <= EXT; each++)
        expect_run(each, &scene, probing(scene.triangle), EXECUTE_TWO_BACKWARD,
                   WORDS(RAN_HIT, RAN_MISS, RAN_HIT));
}

/* The deepest shader finds its hit too, but executing that runs nothing. */
TEST(closest_hit_shaders_execute_objects_to_the_pipelines_depth)
{
    const Scene scene = prepare();
    TraceCall call = probing(scene.triangle);
    call.sbt_offset = COUNTS_LEVELS;
    for (Extension each = NV; each <= EXT; each++)
        expect_run(each, &scene, call, COUNT_LEVELS, WORDS(2, true, 1, true, 0, true, DEPTH));
}

/* Every lane has another mode than its neighbors, and logs what it does when all have its mode. */
TEST(lanes_keep_their_objects_apart)
{
    const Scene scene = prepare();
    TraceCall counts_levels = probing(scene.triangle);
    counts_levels.sbt_offset = COUNTS_LEVELS;
    const TraceCall rays[] = {scene.triangle, scene.aabb, scene.nothing, counts_levels,
                              probing(scene.triangle)};
    const uint32_t modes[][8] = {
        [NV] = {PLAIN_TRACE, TRACE_THEN_EXECUTE, RECORD_MISS, RECORD_EMPTY, EXECUTE_TWO_BACKWARD, LOG_GETTERS,
                RECORD_HIT, RECORD_HIT_OF_NO_INSTANCE},
        [EXT] = {PLAIN_TRACE, TRACE_THEN_EXECUTE, RECORD_MISS, RECORD_EMPTY, EXECUTE_TWO_BACKWARD, FUSE_ALL,
                 RECORD_FROM_QUERY, RECORD_TWO_QUERIES}};
    enum {
        LANES = COUNT(rays) * COUNT(modes[0])
    };
    TraceCall calls[LANES];
    Log mixed[LANES];
    for (Extension each = NV; each <= EXT; each++) {
        for (uint32_t i = 0; i < LANES; i++) {
            calls[i] = rays[i % COUNT(rays)];
            calls[i].argument = modes[each][i % COUNT(modes[0])];
        }
        memcpy(mixed, run_calls(each, &scene, LANES, calls), sizeof mixed);
        for (uint32_t mode = 0; mode < COUNT(modes[0]); mode++) {
            for (uint32_t i = 0; i < LANES; i++)
                calls[i].argument = modes[each][mode];
            const Log *alike = run_calls(each, &scene, LANES, calls);
            for (uint32_t i = mode; i < LANES; i += COUNT(modes[0])) {
                context("extension %d, lane %u", each, i);
                expect_log(&mixed[i], alike[i].count, alike[i].words);
            }
        }
    }
}
