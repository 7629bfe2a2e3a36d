/* PREFER_FAST_TRACE cuts the AABBs of long triangles into pieces, which must leave no gaps. */
#include <math.h>

#include "support/expect.h"
#include "support/indirect.h"

enum {
    SLIVERS = 1100,
    RAYS = 768
};

static void expect_split(const AccelStruct *accel_struct, bool split)
{
    const CoppiceHeader header = header_of(accel_struct);
    REQUIRE((header.leaf_count > header.primitive_count) == split, "%u triangles have %u leaves",
            header.primitive_count, header.leaf_count);
}

static Vec lerp(Vec from, Vec to, float fraction)
{
    return plus(from, times(minus(to, from), fraction));
}

/* Rays hit triangles all along their length. Every other one runs in a plane on which cuts are made, if the
 * scene is the cube from -1 to 1. */
static void expect_no_gaps(const AccelStruct *accel_struct)
{
    const Contents *contents = &accel_struct->contents;
    Ray *rays = allocate(RAYS, sizeof *rays);
    for (uint32_t i = 0; i < RAYS;) {
        const Primitive *primitive = &contents->primitives[random_below(contents->count)];
        const Vec tip = primitive->corners[0],
                  base = lerp(primitive->corners[1], primitive->corners[2], random_between(0.1f, 0.9f));
        Vec target = lerp(tip, base, random_between(0.05f, 0.99f)), direction = random_direction();
        if (i % 2) {
            const float plane = roundf(target.x * 4) / 4, fraction = (plane - tip.x) / (base.x - tip.x);
            if (!(fraction > 0 && fraction < 1))
                continue;
            target = lerp(tip, base, fraction);
            target.x = plane;
            direction.x = 0;
        }
        rays[i] = list_all_hits(ray(minus(target, times(direction, 0.05f)), direction));
        rays[i].t_max = 0.1f;
        i += primitive->active;
    }
    assert_true(expect_rays(accel_struct, RAYS, rays) > RAYS / 2);
}

static Geometry slivers_in_the_cube(uint32_t count)
{
    const Geometry geometry = slivers(count);
    *corner(geometry, 0, 0) = vec(-1, -1, -1);
    *corner(geometry, 1, 0) = vec(1, 1, 1);
    return geometry;
}

TEST(slivers_are_split_and_hit_along_their_whole_length)
{
    const AccelStruct *accel_struct = built(slivers_in_the_cube(SLIVERS), FAST_TRACE);
    expect_no_gaps(accel_struct);
    expect_scene(accel_struct);
    expect_split(accel_struct, true);
}

TEST(a_few_slivers_among_inactive_and_small_triangles_get_many_pieces)
{
    const Geometry geometry = slivers_in_the_cube(SLIVERS);
    for (uint32_t i = 30; i < geometry.count; i++)
        deactivate(geometry, i);
    const AccelStruct *alone = built(geometry, FAST_TRACE);
    expect_no_gaps(alone);
    expect_scene(build(describe(FAST_TRACE, 2, (Geometry[]){splittable(terrain(2000)), geometry})));
    assert_true(header_of(alone).leaf_count > 4 * 30);
}

/* Each one's AABB has eight times the area that its pieces could have, which is enough only beside slivers.
 */
TEST(a_mesh_with_little_to_gain_is_not_split)
{
    const Geometry narrow = splittable(triangles(SLIVERS));
    for (uint32_t i = 0; i < narrow.count; i++) {
        const Vec tip = random_point(1);
        set_triangle(narrow, i, tip, plus(tip, vec(0.04f, 0.04f, 0)), plus(tip, vec(0.04f, 0.03f, 0)));
    }
    expect_split(built(narrow, FAST_TRACE), false);
    expect_split(build(describe(FAST_TRACE, 2, (Geometry[]){narrow, slivers(10)})), true);
}

TEST(slivers_are_split_above_a_ground_that_has_nearly_all_the_area)
{
    const Geometry ground = splittable(triangles(1));
    set_triangle(ground, 0, vec(-1e4f, -2, -1e4f), vec(1e4f, -2, -1e4f), vec(-1e4f, -2, 1e4f));
    const AccelStruct *scene = build(describe(FAST_TRACE, 2, (Geometry[]){slivers(SLIVERS), ground}));
    expect_split(scene, true);
}

TEST(copies_keep_the_pieces)
{
    const AccelStruct *original = built(slivers_in_the_cube(SLIVERS), FAST_TRACE | ALLOW_COMPACTION);
    const AccelStruct *copies[] = {cloned(original), compacted(original),
                                   deserialized(serialized(original), original)};
    buffer_poison(original->storage);
    for (uint32_t i = 0; i < COUNT(copies); i++) {
        context("copy %u", i);
        expect_no_gaps(copies[i]);
        expect_split(copies[i], true);
    }
}

/* The oracle fails a candidate that comes twice from a geometry that forbids it. */
TEST(a_geometry_that_forbids_duplicates_is_not_split_even_beside_one_that_is)
{
    Geometry geometries[] = {slivers_in_the_cube(SLIVERS), slivers(SLIVERS)};
    geometries[0].flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
    const AccelStruct *both = build(describe(FAST_TRACE, 2, geometries));
    expect_no_gaps(both);
    expect_scene(both);
    expect_split(both, true);
    expect_split(built(geometries[0], FAST_TRACE), false);
}

TEST(an_updatable_blas_is_not_split)
{
    const Geometry geometry = slivers(SLIVERS);
    AccelStruct *accel_struct = built(geometry, FAST_TRACE | ALLOW_UPDATE);
    jitter(geometry, 0.005f);
    expect_no_gaps(update(accel_struct));
    expect_split(accel_struct, false);
}

/* Its triangles are paired, and each pair is long and diagonal. */
TEST(a_split_mesh_is_watertight)
{
    Geometry spindle = splittable(sphere(2, 300));
    spindle.transform = &(Transform){{{0.05f, 0, 1, 0}, {0, 0.05f, 1, 0}, {-0.05f, -0.05f, 1, 0}}};
    const AccelStruct *accel_struct = built(spindle, FAST_TRACE);
    const uint32_t count = 3 * spindle.count;
    Ray *rays = allocate(count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        const Vec *corners = accel_struct->contents.primitives[i / 3].corners;
        const float fraction = (float)random_below(16) / 16;
        rays[i] = list_all_hits(ray(vec(0, 0, 0), lerp(corners[i % 3], corners[(i + 1) % 3], fraction)));
    }
    const Result *results = trace(accel_struct, count, rays);
    for (uint32_t i = 0; i < count; i++) {
        REQUIRE(results[i].candidate_count > 0, "ray %u leaked", i);
        for (uint32_t n = 1; n < results[i].candidate_count; n++)
            assert_int_equal(results[i].candidates[n].hit.primitive, results[i].candidates[0].hit.primitive);
    }
    assert_true(header_of(accel_struct).leaf_count > header_of(built(spindle, 0)).leaf_count);
}

TEST(beside_a_far_triangle_and_far_from_the_origin)
{
    Geometry geometry = slivers(SLIVERS);
    geometry.transform = (Transform[]){translation(vec(20, -30, 10))};
    const AccelStruct *shifted = built(geometry, FAST_TRACE);
    expect_no_gaps(shifted);

    const Geometry far = splittable(triangles(1));
    set_triangle(far, 0, vec(1e19f, 1e19f, 1e19f), vec(2e19f, 2e19f, 2e19f), vec(2e19f, 2e19f, 2.1e19f));
    expect_scene(build(describe(FAST_TRACE, 2, (Geometry[]){slivers(SLIVERS), far})));
    expect_split(shifted, true);
}

TEST(indirectly_and_several_in_one_call)
{
    static const uint32_t counts[] = {2 * SLIVERS, SLIVERS, 40, 0};
    AccelStruct *accel_structs[COUNT(counts)];
    Build builds[COUNT(counts)];
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        accel_structs[i] = describe(FAST_TRACE, 1, (Geometry[]){slivers_in_the_cube(counts[0])});
        builds[i] = with_primitive_count(accel_structs[i], plan_build(accel_structs[i]), counts[i]);
    }
    run_indirect(COUNT(builds), builds);
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        context("%u slivers", counts[i]);
        (counts[i] ? expect_no_gaps : expect_empty)(accel_structs[i]);
        expect_split(accel_structs[i], counts[i] > 0);
        /* Spare leaves are granted for the maximum, so a few slivers can have several each. */
        const AccelStruct *loaded = deserialized(serialized(accel_structs[i]), accel_structs[i]);
        (counts[i] ? expect_no_gaps : expect_empty)(loaded);
    }
}
