/* Shaders of SPV_NV_ray_tracing. */
#include "support/probe.h"

#include <spirv/unified1/spirv.h>

#include "rays_nv.h"

enum {
    NV_MISS = 1,
    NV_TRIANGLE,
    NV_AABB,
    NV_PASSES_ON,
    NV_CALLABLE,
    NV_READS_HIT_T,
    NV_LOST_INCOMING,
    NV_LOST_OUTGOING,
    NV_NO_LOCATION,
    ENDS_RAY = 11,
};

static void prepare(void)
{
    use_ray_device();
    skip_unless_layered();
    skip_unless(!validation_is_above(), "the device does not enable VK_NV_ray_tracing");
}

/* A copy that reads HitTNV in place of RayTmaxNV. */
static Stage with_hit_t(Stage stage)
{
    uint32_t *code = duplicate(stage.shader.code, stage.shader.size), changed = 0;
    for (size_t i = 1; i < stage.shader.size / sizeof *code; i++) {
        if (code[i - 1] == SpvDecorationBuiltIn && code[i] == SpvBuiltInRayTmaxNV) {
            code[i] = SpvBuiltInHitTNV;
            changed++;
        }
    }
    assert_int_equal(changed, 1);
    stage.shader.code = code;
    return stage;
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
        [NV_CALLABLE] = {.callable = STAGE(nv_rcall)},
        [NV_READS_HIT_T] = {.closest_hit = closest_hit, .intersection = with_hit_t(STAGE(reads_hit_t_rint))},
        [NV_LOST_INCOMING] = {.closest_hit = STAGE(lost_incoming_rchit)},
        [NV_LOST_OUTGOING] = {.closest_hit = STAGE(lost_outgoing_rchit)},
        [NV_NO_LOCATION] = {.closest_hit = STAGE(no_location_rchit)},
    };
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

TEST(a_shader_traces_with_a_payload_that_was_optimized_away)
{
    prepare();
    expect_added(1, ray_up(AT_TRIANGLE, NV_LOST_INCOMING, 0), 1);
    expect_added(1, ray_up(AT_TRIANGLE, NV_LOST_OUTGOING, 0), 3);
}

TEST(one_payload_needs_no_location)
{
    prepare();
    expect_added(1, ray_up(AT_TRIANGLE, NV_NO_LOCATION, 0), 6);
}

TEST(an_intersection_shader_reads_the_rays_present_length)
{
    prepare();
    expect_added(1, ray_up(AT_AABB, NV_READS_HIT_T, 0), 13);
}

TEST(ignoring_and_terminating_end_an_any_hit_shader_at_once)
{
    prepare();
    expect_added(4, ray_up(AT_TRIANGLE, NV_TRIANGLE, 2), 30);
    expect_added(1, ray_up(AT_AABB, NV_AABB, 1), 1);
    expect_added(1, ray_up(AT_TRIANGLE, NV_TRIANGLE, ENDS_RAY), 10);
}
