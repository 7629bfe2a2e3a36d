/* The rules of traversal, and every instruction of a ray query, in compute shaders. */
#include <math.h>

#include "support/oracle.h"
#include "support/tlas_array.h"

#include "details_comp.h"
#include "interleaved_comp.h"
#include "many_queries_comp.h"
#include "no_steps_comp.h"
#include "positions_comp.h"
#include "proceed_once_comp.h"

static Ray upward(uint32_t flags)
{
    Ray result = ray(vec(0, 0, 0), vec(0, 0, 1));
    result.flags = flags;
    return result;
}

static const AccelStruct *one_instance(Geometry geometry, Transform transform,
                                       VkGeometryInstanceFlagsKHR flags)
{
    const Geometry placed = instances(1);
    placed.instances[0] = instance_of(built(geometry, 0), transform);
    placed.instances[0].flags = flags;
    return built(placed, 0);
}

/* Opaque and other triangles and AABBs, under instances with every legal set of flags and random masks. */
static const AccelStruct *mixed_scene(void)
{
    const AccelStruct *blases[] = {
        build(describe(0, 2, (Geometry[]){opaque(sphere(3, 5)), scattered_triangles(30)})),
        build(describe(0, 2, (Geometry[]){scattered_aabbs(10), opaque(scattered_aabbs(10))})),
    };
    const Geometry placed = scattered_instances(24, NULL);
    for (uint32_t i = 0; i < placed.count; i++) {
        placed.instances[i].blas = blases[i % 2];
        placed.instances[i].flags = i / 2;
        placed.instances[i].mask = 1 + random_below(255);
    }
    return built(placed, 0);
}

TEST(every_legal_set_of_flags_with_masks_intervals_and_choices)
{
    static const uint32_t opacity[] = {0, RAY_OPAQUE, RAY_NO_OPAQUE, RAY_CULL_OPAQUE, RAY_CULL_NO_OPAQUE};
    static const uint32_t culling[] = {0,
                                       RAY_CULL_BACK_FACING,
                                       RAY_CULL_FRONT_FACING,
                                       RAY_SKIP_TRIANGLES,
                                       RAY_SKIP_AABBS,
                                       RAY_SKIP_AABBS | RAY_CULL_BACK_FACING,
                                       RAY_SKIP_AABBS | RAY_CULL_FRONT_FACING};
    const uint32_t count = 64 * COUNT(opacity) * COUNT(culling);
    const AccelStruct *scene = mixed_scene();
    Ray *rays = sample_rays(scene, count);
    for (uint32_t i = 0; i < count; i++) {
        rays[i].flags = opacity[i % COUNT(opacity)] | culling[i % COUNT(culling)] |
                        (random_bits() & (RAY_TERMINATE_ON_FIRST_HIT | RAY_SKIP_CLOSEST_HIT_SHADER));
        rays[i].mask = random_below(2) ? 0xFF : random_bits();
        rays[i].t_min = random_below(4) ? 0 : rays[i].aabb_t * random_between(0, 1);
        rays[i].t_max = random_below(4) ? INFINITY : rays[i].aabb_t * random_between(1, 1.5f);
        rays[i].terminate_at = random_below(4) ? 0 : 1 + random_below(3);
    }
    assert_true(expect_rays(scene, count, rays) > count / 2);
}

TEST(each_bit_of_the_mask_and_no_higher_one)
{
    const AccelStruct *blas = built(stacked_triangles(1), 0);
    const Geometry placed = instances(8);
    for (uint32_t i = 0; i < 8; i++) {
        placed.instances[i] = instance_of(blas, translation(vec(0, 0, (float)i)));
        placed.instances[i].mask = 1u << i;
    }
    const AccelStruct *scene = built(placed, 0);
    Ray masked = upward(0);
    for (uint32_t i = 0; i < 8; i++) {
        masked.mask = 1u << i;
        assert_int_equal(expect_hit(scene, masked, 0, (float)i + 1).instance, i);
    }
    masked.mask = 0xFFFFFF00;
    expect_miss(scene, masked);
}

/* An upward ray sees the back of these triangles. */
TEST(facing_is_decided_in_object_space_and_flipped_by_the_instance)
{
    const Transform same = translation(vec(0, 0, 0)),
                    mirrored = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const AccelStruct *plain = one_instance(stacked_triangles(1), same, 0);
    assert_false(expect_hit(plain, upward(RAY_CULL_FRONT_FACING), 0, 1).front_or_opaque);
    expect_miss(plain, upward(RAY_CULL_BACK_FACING));
    expect_miss(one_instance(stacked_triangles(1), mirrored, 0), upward(RAY_CULL_BACK_FACING));

    const AccelStruct *flipped =
        one_instance(stacked_triangles(1), same, VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR);
    assert_true(expect_hit(flipped, upward(RAY_CULL_BACK_FACING), 0, 1).front_or_opaque);
    expect_miss(flipped, upward(RAY_CULL_FRONT_FACING));

    const AccelStruct *two_sided =
        one_instance(stacked_triangles(1), same, VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR);
    assert_false(expect_hit(two_sided, upward(RAY_CULL_BACK_FACING), 0, 1).front_or_opaque);
}

TEST(the_ray_overrides_the_instance_which_overrides_the_geometry)
{
    const Transform same = translation(vec(0, 0, 0));
    const AccelStruct *made_opaque =
        one_instance(stacked_triangles(1), same, VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR);
    expect_candidates(made_opaque, upward(0), 0);
    expect_candidates(made_opaque, upward(RAY_NO_OPAQUE), 1);
    expect_miss(made_opaque, upward(RAY_CULL_OPAQUE));

    const AccelStruct *made_non_opaque =
        one_instance(opaque(stacked_triangles(1)), same, VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR);
    expect_candidates(made_non_opaque, upward(0), 1);
    expect_candidates(made_non_opaque, upward(RAY_OPAQUE), 0);
    expect_miss(made_non_opaque, upward(RAY_CULL_NO_OPAQUE));
}

TEST(only_confirmed_and_generated_candidates_are_committed)
{
    Ray selective = upward(0);
    selective.accept = (1u << 6) | (1u << 4);
    assert_int_equal(expect_hit(built(stacked_triangles(8), 0), selective, 4, 5).kind, HIT_TRIANGLE);
    selective.aabb_t = 8;
    assert_int_equal(expect_hit(built(opaque(stacked_aabbs(8)), 0), selective, 4, 12).kind, HIT_AABB);
    expect_miss(built(stacked_triangles(4), 0), selective);
    expect_miss(built(opaque(stacked_aabbs(4)), 0), selective);
}

TEST(terminating_keeps_what_was_committed)
{
    const AccelStruct *scene = built(stacked_triangles(40), 0);
    Ray terminating = list_all_hits(upward(0));
    terminating.terminate_at = 7;
    expect_candidates(scene, terminating, 7);
    expect_miss(scene, terminating);

    terminating.accept = ~0u;
    terminating.terminate_at = 1;
    const Result result = trace_one(scene, terminating);
    assert_int_equal(result.candidate_count, 1);
    assert_memory_equal(&result.committed, &result.candidates[0].hit, sizeof(Hit));
    expect_candidates(scene, upward(RAY_TERMINATE_ON_FIRST_HIT), 1);
}

TEST(the_interval_is_open_for_triangles_and_closed_for_aabbs)
{
    Ray bounded = list_all_hits(upward(0));
    bounded.t_min = 1;
    bounded.t_max = 4;
    expect_candidates(built(stacked_triangles(5), 0), bounded, 2);
    bounded.t_min = 1.25f;
    bounded.t_max = 2.75f;
    expect_candidates(built(stacked_aabbs(3), 0), bounded, 3);
}

static const Result *trace_by(Shader shader, const AccelStruct *tlas, uint32_t count, const Ray *rays,
                              const Details **details)
{
    const Trace prepared = trace_prepare(count, rays);
    trace_record(commands(), &prepared, tlas, shader);
    const Result *results = trace_collect(&prepared);
    assert_true(expect_results(tlas, count, rays, results) > count / 4);
    if (details)
        *details = buffer_read(prepared.details);
    return results;
}

TEST(an_opaque_query_needs_one_call_of_proceed)
{
    const AccelStruct *tlas = built(scattered_instances(10, built(terrain(300), 0)), 0);
    Ray *rays = sample_rays(tlas, 256);
    for (uint32_t i = 0; i < 256; i++)
        rays[i].flags = RAY_OPAQUE;
    trace_by(SHADER(proceed_once_comp), tlas, 256, rays, NULL);
}

TEST(two_queries_are_interleaved_and_one_is_reused)
{
    const AccelStruct *tlas = mixed_scene();
    trace_by(SHADER(interleaved_comp), tlas, 256, sample_rays(tlas, 256), NULL);
}

TEST(a_query_on_a_null_address_or_terminated_at_once_misses_and_can_be_reused)
{
    skip_unless(device.layered, "Vulkan does not promise that a null address is missed");
    const AccelStruct *tlas = built(scattered_instances(10, built(terrain(300), 0)), 0);
    Ray *rays = sample_rays(tlas, 64);
    rays[0].terminate_at = 0;
    trace_by(SHADER(no_steps_comp), tlas, 64, rays, NULL);
}

/* So many fit a GPU's private memory only with the shallowest stack, which these BVHs overflow. */
TEST(an_array_of_48_queries_is_interleaved)
{
    const Geometry row = triangles(700);
    for (uint32_t i = 0; i < row.count; i++)
        set_flat_triangle(row, i, vec(0.05f * (float)i, 0, random_between(0, 1)), 0.1f);
    const Geometry placed = scattered_instances(12, built(row, 0));
    for (uint32_t i = 0; i < placed.count; i++)
        placed.instances[i].transform = translation(vec(0.1f * (float)i, 0, 0.01f * (float)i));
    const AccelStruct *tlas = built(placed, FAST_TRACE);
    assert_true(!device.layered || header_of(tlas).plain_block != 0);
    trace_by(SHADER(many_queries_comp), tlas, 4 * 48, sample_rays(tlas, 4 * 48), NULL);
}

static void expect_near(Vec got, Vec expected, float tolerance)
{
    const Vec error = minus(got, expected);
    REQUIRE(fabsf(error.x) + fabsf(error.y) + fabsf(error.z) <= tolerance, "(%g, %g, %g) is not (%g, %g, %g)",
            got.x, got.y, got.z, expected.x, expected.y, expected.z);
}

static void expect_transforms(const Instance *instance, const Ray *ray, const Hit *hit,
                              const Details *details)
{
    (void)hit;
    expect_near(details->world_origin, ray->origin, 0);
    expect_near(details->world_direction, ray->direction, 0);
    assert_true(details->t_min == ray->t_min);
    assert_int_equal(details->flags, ray->flags);

    double inverse[3][4];
    oracle_invert(&instance->transform, inverse);
    for (uint32_t i = 0; i < 12; i++) {
        assert_float_equal(details->object_to_world[i], instance->transform.matrix[i / 4][i % 4], 1e-5f);
        assert_float_equal(details->world_to_object[i], inverse[i / 4][i % 4], 1e-4f);
    }
    expect_near(transformed(&instance->transform, details->object_origin), ray->origin, 1e-3f);
    const Vec ahead =
        transformed(&instance->transform, plus(details->object_origin, details->object_direction));
    expect_near(ahead, plus(ray->origin, ray->direction), 1e-3f);
}

/* Checks the details of each ray's first candidate and of its committed hit. */
static void expect_details(Shader shader, const AccelStruct *tlas,
                           void (*check)(const Instance *, const Ray *, const Hit *, const Details *))
{
    enum {
        RAY_COUNT = 256
    };
    Ray *rays = sample_rays(tlas, RAY_COUNT);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        rays[i].t_min = random_between(0, 0.01f);
        rays[i].flags |= (i % 2) ? RAY_SKIP_CLOSEST_HIT_SHADER : 0;
    }
    const Details *details;
    const Result *results = trace_by(shader, tlas, RAY_COUNT, rays, &details);
    for (uint32_t i = 0; i < 2 * RAY_COUNT; i++) {
        context("ray %u, %s", i / 2, (i % 2) ? "committed" : "candidate");
        const Result *result = &results[i / 2];
        const Hit *hit = (i % 2)                   ? &result->committed
                         : result->candidate_count ? &result->candidates[0].hit
                                                   : NULL;
        if (hit && hit->kind != HIT_NONE)
            check(&tlas->contents.instances[hit->instance], &rays[i / 2], hit, &details[i]);
    }
}

TEST(the_getters_of_rays_and_transforms)
{
    expect_details(SHADER(details_comp), mixed_scene(), expect_transforms);
}

TEST_EACH_FLAG(reading_a_transform_after_a_miss_is_harmless)
{
    const AccelStruct *tlases[] = {built(instances(0), 0), built(instances(3), 0),
                                   tlas_of(built(terrain(8), 0))};
    for (uint32_t i = 0; i < COUNT(tlases); i++) {
        const Trace prepared = trace_prepare(1, (Ray[]){ray(vec(5, 5, 5), vec(0, 0, 1))});
        trace_record(commands(), &prepared, tlases[i], SHADER(details_comp));
        assert_int_equal(trace_collect(&prepared)->committed.kind, HIT_NONE);
    }
}

static void expect_positions(const Instance *instance, const Ray *ray, const Hit *hit, const Details *details)
{
    (void)ray;
    const Contents *contents = &instance->blas->contents;
    const Primitive *triangle = &contents->primitives[contents->starts[hit->geometry] + hit->primitive];
    for (uint32_t i = 0; i < 3; i++)
        expect_near(details->positions[i], triangle->corners[i],
                    instance->blas->geometries[hit->geometry].transform ? 1e-5f : 0);
}

TEST(position_fetch)
{
    push_device_with_position_fetch((DeviceOptions){0});
    Geometry geometries[] = {sphere(4, 7), scattered_triangles(30), terrain(30)};
    geometries[2].transform = (Transform[]){random_transform(1)};
    const AccelStruct *blas =
        build(describe(VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR, 3, geometries));
    expect_details(SHADER(positions_comp), built(scattered_instances(5, blas), 0), expect_positions);
}
