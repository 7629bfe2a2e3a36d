/* The candidates and hits of a ray tracing pipeline agree with the oracle, with and without work stealing. */
#include "support/expect.h"
#include "support/launch.h"

#include <math.h>
#include <string.h>

#include "rays_candidates.h"

enum {
    TRIANGLE_RECORD = 2,
    AABB_RECORD = 4,
    RAYS = 500,
};

typedef struct Tracer {
    VkPipeline pipeline;
    Sbt sbt;
} Tracer;

static Tracer open_tracer(const char *work_stealing)
{
    set_variable("VK_COPPICE_RAY_TRACING_WORK_STEALING", work_stealing);
    device_push(&(DeviceOptions){.ray_pipelines = true});
    const Group triangles = {.closest_hit = STAGE(candidates_rchit), .any_hit = STAGE(candidates_rahit)};
    const Group aabbs = {.closest_hit = STAGE(candidates_rchit), .intersection = STAGE(candidates_rint)};
    const Group groups[] = {
        {.raygen = STAGE(candidates_rgen)}, {.miss = STAGE(candidates_rmiss)}, triangles, triangles, aabbs};
    VkRayTracingPipelineCreateInfoKHR info = describe_pipeline(1, COUNT(groups), groups);
    info.layout = trace_pipeline_layout();
    VkPipeline pipeline = ray_pipeline(info);
    return (Tracer){pipeline, sbt_of(COUNT(groups), sbt_records(pipeline, COUNT(groups)))};
}

static const Result *expect_traced(const Tracer *tracer, const AccelStruct *tlas, uint32_t count,
                                   const Ray *rays)
{
    const Trace prepared = trace_prepare(count, rays);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, tracer->pipeline);
    trace_bind(commands(), VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, &prepared, tlas);
    record_trace(commands(), TRACE_DIRECT, &tracer->sbt, (VkTraceRaysIndirectCommandKHR){count, 1, 1});
    const Result *results = trace_collect(&prepared);
    assert_true(expect_results(tlas, count, rays, results) > count / 4);
    return results;
}

/* Some rays end early, and so leave their lanes idle. */
static void expect_samples(const Tracer *tracer, const AccelStruct *tlas, bool terminates)
{
    Ray *rays = sample_rays(tlas, RAYS);
    for (uint32_t i = 0; i < RAYS; i++) {
        rays[i].flags |= i % 5 == 0 ? RAY_TERMINATE_ON_FIRST_HIT : 0;
        rays[i].terminate_at = terminates && i % 7 == 0 ? 1 + (i % 3) : 0;
    }
    expect_traced(tracer, tlas, RAYS, rays);
}

static const AccelStruct *crowd_of(const AccelStruct *blas, uint32_t record, uint32_t record_count)
{
    const Geometry placed = scattered_instances(24, blas);
    for (uint32_t i = 0; i < placed.count; i++) {
        placed.instances[i].transform = random_transform(0.3f);
        placed.instances[i].sbt_offset = record + (i % record_count);
    }
    return built(placed, FAST_TRACE);
}

static const AccelStruct *only_instance_of(Geometry geometry)
{
    const Geometry placed = instances(1);
    placed.instances[0] = instance_of(built(geometry, 0), translation(vec(0, 0, 0)));
    placed.instances[0].sbt_offset = geometry.aabbs ? AABB_RECORD : TRIANGLE_RECORD;
    return built(placed, 0);
}

/* Its sizes grow geometrically, so the BVH is deeper than the stack. */
static void expect_deep_blas(const Tracer *tracer)
{
    const Geometry geometry = triangles(1000);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const float size = ldexpf(1, (int)(i / 10) - 36);
        set_flat_triangle(geometry, i, vec(0, 0, size * (1 + ((float)(i % 10) / 64))), size);
    }
    Ray rays[8];
    for (uint32_t i = 0; i < COUNT(rays); i++)
        rays[i] = list_all_hits(ray(vec(0, 0, 0), vec(0.01f * (float)i, 0, i == COUNT(rays) - 1 ? -1 : 1)));
    expect_traced(tracer, only_instance_of(geometry), COUNT(rays), rays);
}

/* Only one ray has work, so several lanes find its candidates at once. */
static const Result *expect_lone_ray(const Tracer *tracer, const AccelStruct *tlas, Vec origin)
{
    Ray rays[3];
    for (uint32_t i = 0; i < COUNT(rays); i++)
        rays[i] = list_all_hits(ray(origin, vec(0, 0, i ? -1 : 1)));
    return expect_traced(tracer, tlas, COUNT(rays), rays);
}

/* A ray crosses both triangles of each leaf, or only one or the other. */
static void expect_folded_pairs(const Tracer *tracer)
{
    const Geometry geometry = mesh(1200, 2400);
    for (uint32_t i = 0; i < geometry.count / 2; i++) {
        const float z = (float)i + 1;
        const Vec corners[] = {vec(-1, 1, z - 0.25f), vec(-1, -1, z), vec(1, -1, z), vec(1, 1, z + 0.25f)};
        memcpy(&geometry.vertices[(size_t)4 * i], corners, sizeof corners);
        set_indices(geometry, 2 * i, 4 * i, (4 * i) + 1, (4 * i) + 2);
        set_indices(geometry, (2 * i) + 1, (4 * i) + 3, (4 * i) + 2, (4 * i) + 1);
    }
    const AccelStruct *tlas = only_instance_of(geometry);
    const Vec origins[] = {vec(0, -0.5f, 0), vec(-0.75f, 0, 0), vec(0.75f, 0, 0)};
    for (uint32_t i = 0; i < COUNT(origins); i++)
        expect_lone_ray(tracer, tlas, origins[i]);
}

static void expect_scenes(const Tracer *tracer)
{
    context("triangles");
    const Geometry geometries[] = {scattered_triangles(400), opaque(terrain(300))};
    expect_samples(tracer, crowd_of(build(describe(0, COUNT(geometries), geometries)), TRIANGLE_RECORD, 2),
                   true);
    context("AABBs");
    expect_samples(tracer, crowd_of(built(scattered_aabbs(400), 0), AABB_RECORD, 1), false);
    context("stale instances");
    AccelStruct *blas = built(terrain(600), 0);
    const AccelStruct *tlas = crowd_of(blas, TRIANGLE_RECORD, 2);
    REQUIRE(!device.layered || header_of(tlas).plain_block, "no instance was opened");
    build(blas);
    expect_samples(tracer, tlas, true);
    context("a deep BLAS");
    expect_deep_blas(tracer);
    context("folded pairs");
    expect_folded_pairs(tracer);
    context("stacked AABBs");
    expect_lone_ray(tracer, only_instance_of(stacked_aabbs(1200)), vec(0, 0, 0));
}

/* A lane on its own meets stacked triangles nearly in order. Returns how far the farthest step back is. */
static uint32_t disorder_of_lone_ray(const Tracer *tracer)
{
    const Result *result = expect_lone_ray(tracer, only_instance_of(stacked_triangles(2000)), vec(0, 0, 0));
    uint32_t farthest = 0, disorder = 0;
    for (uint32_t i = 0; i < result->candidate_count; i++) {
        const uint32_t primitive = result->candidates[i].hit.primitive;
        farthest = primitive > farthest ? primitive : farthest;
        disorder = farthest - primitive > disorder ? farthest - primitive : disorder;
    }
    return disorder;
}

TEST(idle_lanes_steal_work_and_the_hits_stay_right)
{
    const Tracer alone = open_tracer("off");
    expect_scenes(&alone);
    const uint32_t disorder_alone = disorder_of_lone_ray(&alone);
    device_pop();

    /* On other devices only the default is sure to be right. */
    const Tracer together = open_tracer(device.properties.vendorID == VK_VENDOR_ID_MESA ? "on" : "automatic");
    expect_scenes(&together);
    const uint32_t disorder_together = disorder_of_lone_ray(&together);
    if (device.layered && device.properties.vendorID == VK_VENDOR_ID_MESA)
        assert_true(disorder_together > disorder_alone);
}
