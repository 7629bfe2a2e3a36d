/* Kinds of input that have broken other implementations, under each build flag and each builder. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "support/expect.h"
#include "support/steps.h"

static const Vec along_z = {0, 0, 1};

static uint32_t primitive_count(void)
{
    return variant.large ? 1100 : 60;
}

/* A large variant adds a second geometry, out of the way of the first, to reach the other builder. */
static AccelStruct *scene_of(Geometry geometry, VkBuildAccelerationStructureFlagsKHR flags)
{
    const uint32_t count = variant.large ? primitive_count() : 0;
    const Geometry filler = geometry.aabbs ? aabbs(count) : triangles(count);
    for (uint32_t i = 0; i < count; i++) {
        const Vec place = plus(vec(-40, -50, 0), random_point(10));
        if (filler.aabbs)
            filler.aabbs[i] = aabb_around(place, 0.1f);
        else
            set_flat_triangle(filler, i, place, 0.1f);
    }
    return build(describe(flags, variant.large ? 2 : 1, (Geometry[]){geometry, filler}));
}

static void expect_candidates_of_each(const AccelStruct *scene, uint32_t count, const Ray *rays,
                                      uint32_t expected)
{
    const Result *results = trace(scene, count, rays);
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(results[i].candidate_count == expected, "ray %u has %u candidates, not %u", i,
                results[i].candidate_count, expected);
}

TEST_EACH_BUILDER(negative_zero_in_a_direction)
{
    Ray rays[8];
    for (uint32_t i = 0; i < COUNT(rays); i++)
        rays[i] = list_all_hits(ray(vec(0.125f, 0, (i & 4) ? 30 : 0),
                                    vec((i & 1) ? -0.0f : 0, (i & 2) ? -0.0f : 0, (i & 4) ? -1 : 1)));
    assert_int_equal(expect_rays(scene_of(stacked_triangles(20), 0), COUNT(rays), rays), 20 * COUNT(rays));
    assert_int_equal(expect_rays(scene_of(stacked_aabbs(20), 0), COUNT(rays), rays), 20 * COUNT(rays));
}

TEST_EACH_BUILDER(an_axis_parallel_ray_in_a_face_of_a_aabb)
{
    Ray rays[16];
    for (uint32_t i = 0; i < COUNT(rays); i++) {
        const float zero = (i & 8) ? -0.0f : 0, x = (i & 1) ? 0.25f : -0.25f, y = (i & 2) ? x : 0;
        rays[i] = list_all_hits(ray((i & 4) ? vec(x, y, 0) : vec(y, x, 0), vec(zero, zero, 1)));
    }
    expect_candidates_of_each(scene_of(stacked_aabbs(20), 0), COUNT(rays), rays, 20);

    /* Each inner line of this grid is a face of the AABBs on both its sides. */
    const Geometry grid = unindexed(terrain(2 * 8 * 8 - 1));
    for (uint32_t i = 0; i < grid.vertex_count; i++)
        grid.vertices[i].z = 1;
    for (uint32_t i = 0; i < COUNT(rays); i++) {
        const float line = (float)(i % 7) / 4 - 0.75f;
        rays[i].origin = (i % 2) ? vec(line, 0.1f, 0) : vec(0.1f, line, 0);
    }
    expect_candidates_of_each(scene_of(grid, 0), COUNT(rays), rays, 1);
}

TEST_EACH_BUILDER(the_shared_vertex_and_edges_of_a_closed_fan)
{
    const Vec rim[] = {{1, 0, 1}, {1, 1, 1}, {0, 1, 1}, {-1, 0.5f, 1}, {-1, 0, 1}, {0, -1, 1}, {0.5f, -1, 1}};
    const Vec hub = {0, 0, 1};
    const Geometry fan = triangles(COUNT(rim));
    Ray rays[COUNT(rim)][3];
    for (uint32_t i = 0; i < COUNT(rim); i++) {
        set_triangle(fan, i, hub, rim[i], rim[(i + 1) % COUNT(rim)]);
        rays[i][0] = list_all_hits(ray(vec(rim[i].x / 2, rim[i].y / 2, 0), along_z));
        rays[i][1] = list_all_hits(ray(vec(0, 0, 2), vec(rim[i].x / 2, rim[i].y / 2, -1)));
        rays[i][2] = list_all_hits(i ? ray(minus(hub, rim[i]), rim[i]) : ray(vec(0, 0, 0), along_z));
    }
    expect_candidates_of_each(scene_of(fan, 0), 3 * COUNT(rim), rays[0], 1);
}

TEST_EACH_BUILDER(huge_coordinates_beside_ordinary_ones)
{
    static const float scales[] = {1e19f, 4e23f};
    for (uint32_t i = 0; i < COUNT(scales); i++) {
        context("at %g", scales[i]);
        const Geometry geometries[] = {scattered_triangles(primitive_count()),
                                       scattered_aabbs(primitive_count())};
        const Vec far = vec(scales[i], -scales[i], 2 * scales[i]);
        set_flat_triangle(geometries[0], 5, far, scales[i] / 4);
        geometries[1].aabbs[5] = aabb_around(far, scales[i] / 4);
        for (uint32_t kind = 0; kind < COUNT(geometries); kind++) {
            const AccelStruct *tlas = tlas_of(built(geometries[kind], 0));
            expect_scene(tlas);
            assert_true(expect_rays(tlas, 1, (Ray[]){ray(vec(2, -2, 4), vec(1, -1, 2))}) > 0);
        }
    }
}

TEST_EACH_BUILDER(degenerate_triangles_are_never_hit_until_an_update_gives_them_area)
{
    const Vec a = {-1, -1, 1}, b = {1, 1, 1}, middle = {0, 0, 1};
    const Geometry geometry = triangles(6);
    set_triangle(geometry, 0, middle, middle, middle);
    set_triangle(geometry, 1, a, a, b);
    set_triangle(geometry, 2, a, b, b);
    set_triangle(geometry, 3, a, b, a);
    set_triangle(geometry, 4, vec(-1, 0, 1), vec(0.25f, 0, 1), vec(1, 0, 1));
    set_triangle(geometry, 5, vec(0, 0, 0.5f), vec(0, 0, 1.25f), vec(0, 0, 2));
    Ray rays[64];
    for (uint32_t i = 0; i < COUNT(rays); i++) {
        const Vec direction = i ? plus(random_point(0.5f), along_z) : along_z;
        rays[i] = list_all_hits(ray(minus(middle, direction), direction));
    }
    expect_candidates_of_each(scene_of(geometry, 0), COUNT(rays), rays, 0);
    AccelStruct *scene = compacted(scene_of(geometry, ALLOW_UPDATE | ALLOW_COMPACTION));
    expect_candidates_of_each(scene, COUNT(rays), rays, 0);

    memcpy(geometry.vertices, stacked_triangles(geometry.count).vertices,
           geometry.vertex_count * sizeof(Vec));
    assert_int_equal(expect_rays(update(scene), 1, rays), geometry.count);
}

TEST_EACH_BUILDER(one_vertex_whose_x_is_nan)
{
    const Geometry geometry = stacked_triangles(9);
    for (uint32_t i = 0; i < 3; i++)
        corner(geometry, 2 * i, i)->x = NAN;
    const AccelStruct *scene = scene_of(geometry, 0);
    expect_hit(scene, ray(vec(0, 0, 0), along_z), 1, 2);
    assert_int_equal(expect_rays(scene, 1, (Ray[]){list_all_hits(ray(vec(0, 0, 0), along_z))}), 6);

    const Geometry shared = terrain(primitive_count());
    corner(shared, 20, 1)->x = NAN;
    expect_scene(built(shared, 0));
}

TEST_EACH_FLAG(one_to_four_triangles_compacted)
{
    for (uint32_t count = 1; count <= 4; count++) {
        context("%u triangles", count);
        expect_scene(compacted(built(scattered_triangles(count), ALLOW_COMPACTION)));
        expect_scene(compacted(built(terrain(count), ALLOW_COMPACTION)));
    }
}

static void expect_cluster_beside_a_far_triangle(uint32_t count)
{
    const Geometry geometry = scattered_triangles(count + 1);
    const AccelStruct *alone = tlas_of(built(geometry, 0));
    set_flat_triangle(geometry, count / 2, vec(1e9f, 1e9f, 1e9f), 1e7f);
    const AccelStruct *stretched = tlas_of(built(geometry, 0));
    expect_scene(stretched);

    const Ray *rays = sample_rays(alone, 256);
    assert_in_range(traversal_steps(stretched, 256, rays), 256, 3 * traversal_steps(alone, 256, rays));
}

TEST_EACH_BUILDER(a_cluster_in_one_morton_cell)
{
    expect_cluster_beside_a_far_triangle(variant.large ? 3000 : 900);
}

TEST_EACH_FLAG(a_hundred_thousand_triangles_in_one_morton_cell)
{
    expect_cluster_beside_a_far_triangle(100000);
}

TEST_EACH_FLAG(empty_accel_structs_are_built_copied_and_updated)
{
    const Geometry kinds[] = {triangles(0), mesh(0, 0), aabbs(0), instances(0)};
    for (uint32_t i = 0; i <= COUNT(kinds); i++) {
        context("kind %u", i);
        AccelStruct *empty = build(describe(ALLOW_UPDATE | ALLOW_COMPACTION, i < COUNT(kinds), &kinds[i]));
        expect_empty(empty);
        AccelStruct *copy = compacted(cloned(empty));
        expect_empty(copy);
        copy = deserialized(serialized(copy), copy);
        expect_empty(copy);
        expect_empty(updated_copy(update(copy)));
    }
}

TEST_EACH_BUILDER(max_vertex_too_small)
{
    Geometry geometry = terrain(primitive_count());
    geometry.layout.max_vertex_zero = true;
    expect_scene(built(geometry, 0));
}

TEST_EACH_BUILDER(rays_with_nan_infinity_or_no_direction_end_at_once)
{
    const Vec inside = {0, 0, 1};
    Ray rays[] = {
        ray(vec(NAN, 0, 0), along_z),       ray(vec(0, 0, NAN), along_z),
        ray(vec(NAN, NAN, NAN), along_z),   ray(vec(INFINITY, 0, 0), along_z),
        ray(vec(0, 0, -INFINITY), along_z), ray(inside, vec(0, 0, 0)),
        ray(inside, vec(-0.0f, 0, -0.0f)),  ray(inside, vec(NAN, 0, 1)),
        ray(inside, vec(NAN, NAN, NAN)),
    };
    expect_candidates_of_each(scene_of(stacked_aabbs(20), 0), COUNT(rays), rays, 0);
    const AccelStruct *tlas = tlas_of(scene_of(stacked_triangles(20), 0));
    expect_candidates_of_each(tlas, COUNT(rays), rays, 0);

    Ray group[64];
    for (uint32_t i = 0; i < COUNT(group); i++)
        group[i] = rays[i % COUNT(rays)];
    if (device.layered)
        assert_int_equal(traversal_steps(tlas, COUNT(group), group), 0);
}

TEST_EACH_BUILDER(a_ray_of_no_length_inside_a_aabb)
{
    const AccelStruct *tlas = tlas_of(scene_of(stacked_aabbs(3), 0));
    Ray point = ray(vec(0.1f, 0, 2), random_direction());
    point.t_max = point.aabb_t = 0;
    assert_int_equal(expect_hit(tlas, point, 1, 0).kind, HIT_AABB);
}

TEST_EACH_BUILDER(t_is_in_units_of_the_direction)
{
    const AccelStruct *of_triangles = tlas_of(scene_of(stacked_triangles(3), 0)),
                      *of_aabbs = tlas_of(scene_of(stacked_aabbs(3), 0));
    static const float lengths[] = {1e-3f, 1e3f};
    for (uint32_t i = 0; i < COUNT(lengths); i++) {
        Ray scaled = ray(vec(0, 0, 0), times(along_z, lengths[i]));
        scaled.t_min = 1.5f / lengths[i];
        scaled.t_max = 2.5f / lengths[i];
        expect_hit(of_triangles, scaled, 1, 2 / lengths[i]);
        assert_int_equal(expect_rays(of_aabbs, 1, (Ray[]){list_all_hits(scaled)}), 1);
    }
}

TEST_EACH_BUILDER(all_vertices_in_one_plane_at_zero_or_negative_zero)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        context("axis %u", axis);
        const Geometry geometry = terrain(primitive_count());
        for (uint32_t i = 0; i < geometry.vertex_count; i++) {
            const Vec v = geometry.vertices[i];
            geometry.vertices[i] = axis == 0   ? vec(-0.0f, v.x, v.y)
                                   : axis == 1 ? vec(v.x, (i % 2) ? -0.0f : 0, v.y)
                                               : vec(v.x, v.y, 0);
        }
        expect_scene(built(geometry, 0));
    }
}

TEST_EACH_BUILDER(negative_zero_bounds_the_scene)
{
    const Geometry geometry = scattered_triangles(primitive_count());
    for (uint32_t i = 0; i < geometry.vertex_count; i++) {
        Vec *vertex = &geometry.vertices[i];
        *vertex = vec(vertex->x > 0.8f ? -0.0f : vertex->x - 0.8f,
                      vertex->y < -0.8f ? -0.0f : vertex->y + 0.8f, vertex->z);
    }
    expect_scene(built(geometry, 0));
}

static void fill_with_garbage(void *data, size_t size)
{
    static const float extremes[] = {INFINITY, -INFINITY, NAN, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 0};
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        const uint32_t bits = random_bits();
        memcpy((char *)data + offset,
               random_below(3) ? (const void *)&bits : &extremes[random_below(COUNT(extremes))], sizeof bits);
    }
}

/* The hits are undefined. The guards, and the bound on the compacted size, are what is checked. */
TEST_EACH_BUILDER(garbage_input_stays_within_the_reported_sizes)
{
    skip_unless_layered();
    const Geometry geometries[] = {splittable(terrain(primitive_count())), slivers(primitive_count()),
                                   aabbs(primitive_count()),
                                   scattered_instances(primitive_count(), built(terrain(40), 0))};
    for (const Geometry *geometry = geometries; geometry < geometries + COUNT(geometries); geometry++) {
        context("geometry %d", (int)(geometry - geometries));
        AccelStruct *accel_struct = describe(ALLOW_COMPACTION, 1, geometry);
        for (int updating = 0; updating <= !!(accel_struct->flags & ALLOW_UPDATE); updating++) {
            fill_with_garbage(geometry->vertices, geometry->vertex_count * sizeof(Vec));
            fill_with_garbage(geometry->aabbs, geometry->aabbs ? geometry->count * sizeof(Aabb) : 0);
            for (uint32_t i = 0; geometry->instances && i < geometry->count; i++)
                fill_with_garbage(&geometry->instances[i].transform, sizeof(Transform));
            compacted(updating ? update(accel_struct) : build(accel_struct));
        }
    }
}
