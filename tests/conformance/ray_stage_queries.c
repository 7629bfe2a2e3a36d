/* Ray queries within the shaders of a ray tracing pipeline. */
#include "support/probe.h"

#include "rays_queries.h"

/* Each stage's query logs a number of its own, and every log ends with those of the callable shader and of
 * ray generation. */
static const Log *run_queries(TraceCall call)
{
    const Group groups[] = {{.raygen = STAGE(queries_rgen)},
                            {.miss = STAGE(queries_rmiss)},
                            {.closest_hit = STAGE(queries_rchit)},
                            {.any_hit = STAGE(queries_rahit), .intersection = STAGE(queries_rint)},
                            {.callable = STAGE(queries_rcall)}};
    return run_groups(3, COUNT(groups), groups, triangles_and_aabb(6), 1, &call);
}

TEST(each_stage_has_ray_queries_of_its_own)
{
    use_ray_device();
    expect_log(run_queries(ray_up(AT_NOTHING, 1, 0)), WORDS(3, 4, 0));
    expect_log(run_queries(ray_up(AT_AABB, 3, 0)), WORDS(1, 2, 4, 0));
}

TEST(a_ray_query_goes_on_after_its_shader_has_recursed)
{
    use_ray_device();
    expect_log(run_queries(ray_up(AT_TRIANGLE, 2, 2)), WORDS(0x3C, 0x3E, 0x3F, 4, 0));
}
