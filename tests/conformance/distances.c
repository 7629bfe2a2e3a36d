/* The distance t on long thin and on huge triangles, against their planes in doubles. */
#include <math.h>

#include "support/expect.h"
#include "support/oracle.h"

enum {
    RAY_COUNT = 512
};

/* Orientation 0 is the identity, 1 and 2 permute the axes, and the rest are random. */
static Transform orientation(uint32_t which)
{
    Transform transform = {0};
    for (uint32_t row = 0; row < 3; row++)
        transform.matrix[(row + which) % 3][row] = 1;
    return which < 3 ? transform : random_transform(0);
}

/* Two triangles about the origin, facing z before the transform. */
static Geometry rectangle(const Transform *transform, float length, float width)
{
    const Geometry geometry = splittable(mesh(2, 4));
    for (uint32_t i = 0; i < 4; i++)
        geometry.vertices[i] = transformed(
            transform, vec((i & 1) ? length / 2 : -length / 2, (i & 2) ? width / 2 : -width / 2, 0));
    set_indices(geometry, 0, 0, 1, 2);
    set_indices(geometry, 1, 1, 3, 2);
    return geometry;
}

/* A vector's component along the triangle's normal. */
static double along_normal(const Primitive *triangle, Vec v)
{
    double n[3];
    oracle_normal(triangle, n);
    return (n[0] * v.x + n[1] * v.y + n[2] * v.z) / sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
}

static double height_above(const Primitive *triangle, Vec point)
{
    return along_normal(triangle, point) - along_normal(triangle, triangle->corners[0]);
}

/* Every ray hits. The rounding of a unit direction matters more at grazing angles. */
static void expect_accurate(const AccelStruct *blas, const Ray *rays)
{
    const Result *results = trace(blas, RAY_COUNT, rays);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        const Hit *hit = &results[i].committed;
        REQUIRE(hit->kind == HIT_TRIANGLE, "ray %u was lost", i);
        const Primitive *triangle = &blas->contents.primitives[hit->primitive];
        const double slope = along_normal(triangle, rays[i].direction),
                     t = -height_above(triangle, rays[i].origin) / slope;
        REQUIRE(fabs(hit->t - t) <= t * (3e-5 + 1e-6 / fabs(slope)), "ray %u has a t of %.9g, not %.9g", i,
                hit->t, t);
    }
}

/* From steep to grazing. */
static Vec upward(const Transform *transform)
{
    const float angle = random_between(0, 2 * (float)M_PI), z = exp2f(random_between(-10, 0)),
                radius = sqrtf(1 - z * z);
    return transformed(transform, vec(radius * cosf(angle), radius * sinf(angle), z));
}

/* Near the origin, and at least `height` above both triangles, whose rounded corners lie in no one plane. */
static Vec above(const AccelStruct *ground, const Transform *transform, float height)
{
    const Vec up = transformed(transform, vec(0, 0, 1)), start = transformed(transform, random_point(1));
    double lift = -INFINITY;
    for (const Primitive *triangle = ground->contents.primitives; triangle < ground->contents.primitives + 2;
         triangle++)
        lift = fmax(lift, height - height_above(triangle, start) / along_normal(triangle, up));
    return plus(start, times(up, (float)lift));
}

TEST_EACH_FLAG(a_huge_ground_plane_has_no_self_intersections_and_an_accurate_t)
{
    static const float sides[] = {2e4f, 2e5f, 2e6f};
    for (uint32_t i = 0; i < 6 * COUNT(sides); i++) {
        context("a side of %g, orientation %u", sides[i / 6], i % 6);
        const Transform transform = orientation(i % 6);
        const AccelStruct *ground = built(rectangle(&transform, sides[i / 6], sides[i / 6]), 0);
        Ray rays[RAY_COUNT];
        for (uint32_t n = 0; n < RAY_COUNT; n++)
            rays[n] = ray(above(ground, &transform, 0.001f), upward(&transform));
        const Result *results = trace(ground, RAY_COUNT, rays);
        for (uint32_t n = 0; n < RAY_COUNT; n++)
            REQUIRE(results[n].committed.kind == HIT_NONE, "ray %u hit at %g", n, results[n].committed.t);

        for (uint32_t n = 0; n < RAY_COUNT; n++)
            rays[n] =
                ray(above(ground, &transform, exp2f(random_between(-9, 2))), times(upward(&transform), -1));
        expect_accurate(ground, rays);
    }
}

TEST_EACH_FLAG(a_long_thin_strip_is_hit_at_the_right_distance)
{
    static const float lengths[] = {10, 100, 1000};
    for (uint32_t i = 0; i < 6 * COUNT(lengths); i++) {
        const float length = lengths[i / 6];
        context("a length of %g, orientation %u", length, i % 6);
        const Transform transform = orientation(i % 6);
        const AccelStruct *strip = built(rectangle(&transform, length, 0.01f), 0);
        Ray rays[RAY_COUNT];
        for (uint32_t n = 0; n < RAY_COUNT; n++) {
            const float x = random_between(-0.4f, 0.4f) * length;
            const Vec target = transformed(&transform, vec(x, random_between(-0.003f, 0.003f), 0));
            const Vec direction =
                transformed(&transform, plus(random_point(0.8f), vec(0, 0, (n % 2) ? 1 : -1)));
            rays[n] = ray(minus(target, direction), direction);
            /* tMin and tMax too are compared with the accurate t. */
            rays[n].t_min = (n & 2) ? 0.99f : 0;
            rays[n].t_max = (n & 4) ? 1.01f : INFINITY;
        }
        expect_accurate(strip, rays);
    }
}

/* Cubes of the corners' coordinates would overflow, or vanish. */
TEST(a_strip_of_any_size_is_hit_at_the_right_distance)
{
    static const float sizes[] = {1e-18f, 1e-12f, 1e12f, 1e19f};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        context("scaled by %g", sizes[i]);
        const Transform transform = orientation(3);
        const AccelStruct *strip = built(rectangle(&transform, 100 * sizes[i], sizes[i] / 100), 0);
        Ray rays[RAY_COUNT];
        for (uint32_t n = 0; n < RAY_COUNT; n++) {
            const Vec target = transformed(&transform, vec(random_between(-40, 40), 0, 0));
            const Vec direction = transformed(&transform, plus(random_point(0.5f), vec(0, 0, 1)));
            rays[n] = ray(times(minus(target, direction), sizes[i]), direction);
        }
        expect_accurate(strip, rays);
    }
}

TEST_EACH_FLAG(a_long_thin_closed_mesh_is_watertight)
{
    for (uint32_t i = 0; i < 6; i++) {
        context("orientation %u", i);
        const Transform transform = orientation(i);
        const Geometry needle = splittable(sphere(2, 5));
        for (uint32_t n = 0; n < needle.vertex_count; n++) {
            const Vec v = needle.vertices[n];
            needle.vertices[n] = transformed(&transform, vec(v.x / 100, v.y / 100, v.z * 1000));
        }
        Ray rays[RAY_COUNT];
        for (uint32_t n = 0; n < RAY_COUNT; n++) {
            const Vec inside = plus(random_point(0.004f), vec(0, 0, random_between(-400, 400)));
            rays[n] = list_all_hits(ray(transformed(&transform, inside), random_direction()));
        }
        const Result *results = trace(built(needle, 0), RAY_COUNT, rays);
        for (uint32_t n = 0; n < RAY_COUNT; n++)
            REQUIRE(results[n].candidate_count == 1, "ray %u has %u candidates", n,
                    results[n].candidate_count);
    }
}
