/* A ray that crosses a surface at a shared edge or vertex has exactly one candidate. */
#include "support/expect.h"

/* Each triangle's three corners, the middles of its edges, and a random point of each edge. */
enum {
    TARGETS_PER_TRIANGLE = 9,
    FILLER_MASK = 0x80,
};

static Vec target(Geometry geometry, uint32_t index)
{
    const uint32_t triangle = index / TARGETS_PER_TRIANGLE, edge = index % 3, kind = (index / 3) % 3;
    const Vec from = *corner(geometry, triangle, edge), to = *corner(geometry, triangle, (edge + 1) % 3);
    return plus(from, times(minus(to, from), kind == 2 ? random_between(0, 1) : (float)kind / 2));
}

static void expect_one_candidate_each(const AccelStruct *scene, uint32_t count, Ray *rays)
{
    for (uint32_t i = 0; i < count; i++)
        rays[i].mask = 0xff & ~FILLER_MASK;
    const Result *results = trace(scene, count, rays);
    uint32_t leaks = 0, doubles = 0;
    for (uint32_t i = 0; i < count; i++) {
        leaks += results[i].candidate_count == 0;
        doubles += results[i].candidate_count > 1;
    }
    REQUIRE(count && !leaks && !doubles, "of %u rays, %u leaked and %u hit more than once", count, leaks,
            doubles);
}

/* From inside a convex surface that `transform` has placed. */
static void expect_closed(const AccelStruct *scene, Geometry surface, const Transform *transform)
{
    const uint32_t count = surface.count * TARGETS_PER_TRIANGLE;
    Ray *rays = allocate(count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        const Vec origin = transformed(transform, random_point((i % 2) ? 0.4f : 0));
        rays[i] = list_all_hits(ray(origin, minus(transformed(transform, target(surface, i)), origin)));
    }
    expect_one_candidate_each(scene, count, rays);
}

TEST_EACH_BUILDER(a_closed_mesh)
{
    const Geometry surface = variant.large ? sphere(23, 24) : sphere(7, 12);
    expect_closed(built(surface, 0), surface, (Transform[]){translation(vec(0, 0, 0))});
}

TEST(a_closed_mesh_with_one_geometry_per_triangle)
{
    const Geometry surface = unindexed(sphere(7, 12));
    Geometry *pieces = allocate(surface.count, sizeof *pieces);
    for (uint32_t i = 0; i < surface.count; i++) {
        pieces[i] = triangles(1);
        set_triangle(pieces[i], 0, *corner(surface, i, i % 3), *corner(surface, i, (i + 1) % 3),
                     *corner(surface, i, (i + 2) % 3));
    }
    expect_closed(build(describe(0, surface.count, pieces)), surface,
                  (Transform[]){translation(vec(0, 0, 0))});
}

TEST(a_closed_mesh_under_instance_and_geometry_transforms)
{
    Geometry surface = sphere(9, 12);
    const AccelStruct *blas = built(surface, 0);
    static const float distances[] = {0, 1, 10, 100, 1000, 10000};
    for (uint32_t i = 0; i < COUNT(distances); i++) {
        context("%g from the origin", distances[i]);
        Transform transform = random_transform(distances[i]);
        const Geometry placed = instances(1);
        placed.instances[0] = instance_of(blas, transform);
        expect_closed(built(placed, 0), surface, &transform);

        surface.transform = &transform;
        AccelStruct *baked = built(surface, ALLOW_UPDATE);
        expect_closed(baked, surface, &transform);
        transform = random_transform(distances[i]);
        expect_closed(update(baked), surface, &transform);
    }
}

/* Instances of a few tiny triangles, which these rays mask out, supply the overlap for which the TLAS opens
 * the mesh. */
static const AccelStruct *in_rebraided_tlas(const AccelStruct *blas, const Transform *transform)
{
    const Geometry tiny_triangles = triangles(16), placed = instances(48);
    for (uint32_t i = 0; i < tiny_triangles.count; i++)
        set_flat_triangle(tiny_triangles, i, random_point(1), 0.01f);
    const AccelStruct *filler = built(tiny_triangles, 0);
    for (uint32_t i = 1; i < placed.count; i++) {
        placed.instances[i] = instance_of(filler, translation(transformed(transform, random_point(0.1f))));
        placed.instances[i].mask = FILLER_MASK;
    }
    placed.instances[0] = instance_of(blas, *transform);
    const AccelStruct *tlas = built(placed, FAST_TRACE);
    assert_true(header_of(tlas).plain_block != 0);
    return tlas;
}

static Transform scaled_obliquely(Transform transform, float factor)
{
    const Vec random = random_direction();
    const float axis[] = {random.x, random.y, random.z};
    for (uint32_t row = 0; row < 3; row++) {
        float *m = transform.matrix[row];
        const float along = m[0] * axis[0] + m[1] * axis[1] + m[2] * axis[2];
        for (uint32_t i = 0; i < 3; i++)
            m[i] -= (1 - factor) * along * axis[i];
    }
    return transform;
}

TEST(a_closed_mesh_in_a_rebraided_tlas_far_away_or_flattened)
{
    const Geometry surface = sphere(9, 12);
    const AccelStruct *blas = built(surface, 0);
    for (uint32_t i = 0; i < 8; i++) {
        context("transform %u", i);
        const Transform transform =
            (i % 2) ? scaled_obliquely(random_transform(100), 1e-4f) : random_transform(10000);
        expect_closed(in_rebraided_tlas(blas, &transform), surface, &transform);
    }
}

TEST(a_height_field_from_above_and_obliquely_near_and_far)
{
    const Geometry field = terrain(2 * 24 * 24 - 1);
    const AccelStruct *scene = tlas_of(built(field, 0));
    Ray *rays = allocate(field.count, TARGETS_PER_TRIANGLE * sizeof *rays);
    static const float distances[] = {2, 1000};
    for (uint32_t pass = 0; pass < 2 * COUNT(distances); pass++) {
        context("pass %u", pass);
        uint32_t count = 0;
        for (uint32_t i = 0; i < field.count * TARGETS_PER_TRIANGLE; i++) {
            const Vec point = target(field, i),
                      direction = plus(vec(0, 0, (i % 2) ? 1 : -1), random_point((pass % 2) ? 0.1f : 0));
            if (point.x * point.x < 0.8f && point.y * point.y < 0.8f)
                rays[count++] =
                    list_all_hits(ray(minus(point, times(direction, distances[pass / 2])), direction));
        }
        expect_one_candidate_each(scene, count, rays);
    }
}

/* Rays along z, or nearly, at the inner edges and corners of a field that `transform` has placed. */
static void expect_watertight_from_above(const AccelStruct *scene, Geometry field, const Transform *transform,
                                         float height, float drift)
{
    Ray *rays = allocate(field.count, TARGETS_PER_TRIANGLE * sizeof *rays);
    uint32_t count = 0;
    for (uint32_t i = 0; i < field.count * TARGETS_PER_TRIANGLE; i++) {
        const Vec point = target(field, i),
                  direction = plus(vec(0, 0, (i % 2) ? 1 : -1), random_point(drift / height));
        if (point.x * point.x < 0.5f && point.y * point.y < 0.5f)
            rays[count++] =
                list_all_hits(ray(minus(transformed(transform, point), times(direction, height)), direction));
    }
    expect_one_candidate_each(scene, count, rays);
}

TEST_EACH_FLAG(a_height_field_from_very_far_or_flattened)
{
    const Geometry field = terrain(2 * 16 * 16 - 1), placed = instances(1);
    const AccelStruct *blas = built(field, 0);
    for (uint32_t i = 0; i < 4; i++) {
        context("pass %u", i);
        Transform transform = translation(vec(0, 0, 0));
        transform.matrix[2][2] = (i % 2) ? 1e-6f : 1;
        placed.instances[0] = instance_of(blas, transform);
        expect_watertight_from_above(built(placed, 0), field, &transform, (i % 2) ? 5 : 1e8f,
                                     (i / 2) ? 2 : 0);
    }
}

/* In the instance's space these rays are oblique, and their origins are rounded on every axis. */
TEST(a_tilted_floor_in_a_rebraided_tlas_from_far_above)
{
    const Geometry field = terrain(2 * 16 * 16 - 1);
    for (uint32_t i = 0; i < field.vertex_count; i++)
        field.vertices[i].z = 0;
    const Transform tilt = {{{1, 0, 0, 0}, {0, 0.8f, -0.6f, 0}, {0, 0.6f, 0.8f, 0}}};
    const AccelStruct *tlas = in_rebraided_tlas(built(field, 0), &tilt);
    expect_watertight_from_above(tlas, field, &tilt, 1e3f, 0.01f);
    expect_watertight_from_above(tlas, field, &tilt, 1e5f, 0.01f);
}

/* The shear rounds x by a fraction of the corners' z, which here is far more than their x. */
TEST_EACH_FLAG(a_long_wall_from_close_by)
{
    enum {
        STRIPS = 16
    };
    const Geometry wall = triangles(2 * STRIPS);
    for (uint32_t i = 0; i < STRIPS; i++) {
        const float x = (float)i / 256, next = (float)(i + 1) / 256;
        set_triangle(wall, i, vec(x, 0, -700), vec(next, 0, -700), vec(x, 0, 900));
        set_triangle(wall, STRIPS + i, vec(next, 0, -700), vec(next, 0, 900), vec(x, 0, 900));
    }
    Ray rays[1024];
    for (uint32_t i = 0; i < COUNT(rays); i++) {
        const Vec edge = vec((float)(1 + (i % (STRIPS - 1))) / 256 + random_between(-3e-5f, 3e-5f), 0, 0);
        const Vec direction = plus(vec(0.5f, 0.5f, 1), random_point(0.2f));
        rays[i] = list_all_hits(ray(minus(edge, times(direction, 0.01f)), direction));
    }
    expect_one_candidate_each(built(wall, 0), COUNT(rays), rays);
}
