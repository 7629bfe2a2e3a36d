#include "probe.h"

#include "rays_probe.h"

const Group *probe_groups(void)
{
    const Stage closest_hit = STAGE(probe_rchit), any_hit = STAGE(probe_rahit);
    const Group groups[PROBE_GROUPS] = {
        [RAYGEN_GROUP] = {.raygen = STAGE(probe_rgen)},
        [MISS_GROUP] = {.miss = STAGE(probe_rmiss)},
        [TAGGED_MISS_GROUP] = {.miss = specialized(STAGE(probe_rmiss), WORDS(0), (uint32_t[]){TAG})},
        [TRIANGLE_GROUP] = {.closest_hit = closest_hit, .any_hit = any_hit},
        [AABB_GROUP] = {.closest_hit = closest_hit, .any_hit = any_hit, .intersection = STAGE(probe_rint)},
        [CALLABLE_GROUP] = {.callable = STAGE(probe_rcall)},
    };
    return duplicate(groups, sizeof groups);
}

VkRayTracingPipelineCreateInfoKHR describe_probe(void)
{
    return describe_pipeline(1, PROBE_GROUPS, probe_groups());
}

VkPipeline shared_probe(void)
{
    return shared_pipeline(1, PROBE_GROUPS, probe_groups());
}

const AccelStruct *triangles_and_aabb(uint32_t triangles)
{
    const Geometry placed = instances(2);
    placed.instances[0] =
        instance_of(built(stacked_triangles(triangles), 0), translation(vec(AT_TRIANGLE, 0, 0)));
    placed.instances[1] = instance_of(built(stacked_aabbs(1), 0), translation(vec(AT_AABB, 0, 0)));
    return built(placed, 0);
}

Launch plan_probe(VkPipeline pipeline)
{
    const TraceCall calls[] = {
        ray_up(AT_NOTHING, MISS_GROUP, 0),      ray_up(AT_NOTHING, TAGGED_MISS_GROUP, 0),
        ray_up(AT_TRIANGLE, TRIANGLE_GROUP, 0), ray_up(AT_AABB, AABB_GROUP, 0),
        ray_up(AT_TRIANGLE, EMPTY_GROUP, 0),    ray_up(0, CALLABLE_GROUP, PROBE_CALL),
    };
    return plan_launch(pipeline, PROBE_GROUPS, triangles_and_aabb(1), COUNT(calls), calls);
}

void expect_probe_logs(const Log *logs)
{
    expect_log(&logs[0], WORDS(RAN(PROBE_MISS, MISS_GROUP), RAYGEN_RAN));
    expect_log(&logs[1], WORDS(RAN(PROBE_MISS + TAG, TAGGED_MISS_GROUP), RAYGEN_RAN));
    expect_log(&logs[2],
               WORDS(RAN(PROBE_ANY_HIT, TRIANGLE_GROUP), RAN(PROBE_CLOSEST_HIT, TRIANGLE_GROUP), RAYGEN_RAN));
    expect_log(&logs[3], WORDS(RAN(PROBE_INTERSECTION, AABB_GROUP), RAN(PROBE_ANY_HIT, AABB_GROUP),
                               RAN(PROBE_CLOSEST_HIT, AABB_GROUP), RAYGEN_RAN));
    expect_log(&logs[4], WORDS(RAYGEN_RAN));
    expect_log(&logs[5], WORDS(RAN(PROBE_CALLABLE, CALLABLE_GROUP), RAYGEN_RAN));
}

void expect_probe_runs(VkPipeline pipeline)
{
    const Launch launch = plan_probe(pipeline);
    expect_probe_logs(run_launch(&launch));
}
