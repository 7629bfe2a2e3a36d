/* Shaders of SPV_NV_ray_tracing. */
#include "support/probe.h"

#include "rays_nv.h"

enum {
    NV_MISS = 1,
    NV_TRIANGLE,
    NV_AABB,
    NV_PASSES_ON,
    ENDS_RAY = 11,
};

static void prepare(void)
{
    use_ray_device();
    skip_unless_layered();
    skip_unless(!validation_is_above(), "the device does not enable VK_NV_ray_tracing");
}

/* The payload starts at 100. A miss adds 1, and a hit ten times its t. A callable then doubles that. */
static void expect_added(uint32_t triangles, TraceCall call, uint32_t added)
{
    const Stage closest_hit = STAGE(nv_rchit), any_hit = STAGE(nv_rahit);
    const Group groups[] = {
        {.raygen = STAGE(nv_rgen)},
        [NV_MISS] = {.miss = STAGE(nv_rmiss)},
        [NV_TRIANGLE] = {.closest_hit = closest_hit, .any_hit = any_hit},
        [NV_AABB] = {.closest_hit = closest_hit, .any_hit = any_hit, .intersection = STAGE(nv_rint)},
        [NV_PASSES_ON] = {.closest_hit = STAGE(passes_on_rchit)},
        {.callable = STAGE(nv_rcall)}};
    expect_log(run_groups(2, COUNT(groups), groups, triangles_and_aabb(triangles), 1, &call),
               WORDS(2 * (100 + added), 7));
}

TEST(payloads_and_callable_data_are_found_by_location)
{
    prepare();
    expect_added(1, ray_up(AT_NOTHING, NV_TRIANGLE, 0), 1);
    expect_added(1, ray_up(AT_TRIANGLE, NV_TRIANGLE, 0), 10);
    expect_added(1, ray_up(AT_AABB, NV_AABB, 0), 15);
}

TEST(a_shader_passes_on_a_payload_that_it_never_touches)
{
    prepare();
    expect_added(1, ray_up(AT_TRIANGLE, NV_PASSES_ON, 0), 1);
}

TEST(ignoring_and_terminating_end_an_any_hit_shader_at_once)
{
    prepare();
    expect_added(4, ray_up(AT_TRIANGLE, NV_TRIANGLE, 2), 30);
    expect_added(1, ray_up(AT_AABB, NV_AABB, 1), 1);
    expect_added(1, ray_up(AT_TRIANGLE, NV_TRIANGLE, ENDS_RAY), 10);
}
