/* However far a ray starts and however an instance is squashed, boxes grow only as much as rounding needs. */
#include "support/expect.h"
#include "support/steps.h"

#include <math.h>

enum {
    RAY_COUNT = 128,
    SIDE = 64
};

/* Makes z the given axis. */
static Vec towards(uint32_t axis, Vec v)
{
    return axis == 0 ? vec(v.z, v.x, v.y) : axis == 1 ? vec(v.y, v.z, v.x) : v;
}

/* SIDE by SIDE primitives or more that lie side by side, as seen along `axis`, and the middle of each. */
typedef struct Field {
    const Structure *structure;
    uint32_t axis, count;
    Vec *middles;
} Field;

static Vec cell_middle(uint32_t cell)
{
    const uint32_t row = cell / SIDE, column = cell % SIDE;
    return vec(((float)column + 0.5f) * 2 / SIDE - 1, ((float)row + 0.5f) * 2 / SIDE - 1, 0);
}

static Field field_of(VkGeometryTypeKHR type, uint32_t axis)
{
    const Geometry geometry = type == VK_GEOMETRY_TYPE_TRIANGLES_KHR
                                  ? splittable(terrain(2 * SIDE * SIDE - 1))
                              : type == VK_GEOMETRY_TYPE_AABBS_KHR ? boxes(SIDE * SIDE)
                                                                   : instances(SIDE * SIDE);
    const Geometry tile = boxes(1);
    tile.boxes[0] = box_about(vec(0, 0, 0), 0.9f / SIDE);
    const Structure *bottom = geometry.instances ? built(tile, 0) : NULL;

    for (uint32_t i = 0; i < geometry.vertex_count; i++)
        geometry.vertices[i] = towards(axis, geometry.vertices[i]);
    Vec *middles = allocate(geometry.count, sizeof *middles);
    for (uint32_t i = 0; i < geometry.count; i++) {
        middles[i] = towards(axis, cell_middle(i));
        if (geometry.instances)
            geometry.instances[i] = instance_of(bottom, moved(middles[i]));
        else if (geometry.boxes)
            geometry.boxes[i] = box_about(middles[i], 0.9f / SIDE);
        else
            middles[i] =
                times(plus(*corner(geometry, i, 0), plus(*corner(geometry, i, 1), *corner(geometry, i, 2))),
                      1.0f / 3);
    }
    return (Field){built(geometry, 0), axis, geometry.count, middles};
}

/* Rays in the world that end in the middles of primitives must meet those alone. Returns their steps. */
static uint32_t cost_of(const Field *field, Transform transform, Vec direction, float distance)
{
    const bool is_top = field->structure->contents.instances != NULL;
    const Geometry placed = instances(1);
    placed.instances[0] = instance_of(field->structure, transform);
    const Structure *top = is_top ? field->structure : built(placed, 0);

    Ray rays[RAY_COUNT];
    const uint32_t stride = field->count / RAY_COUNT - 1;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        const Vec way = times(direction, i % 2 ? 1 : -1);
        rays[i] = listing(ray(
            minus(transformed(&transform, field->middles[(size_t)i * stride]), times(way, distance)), way));
    }
    const Result *results = trace(top, RAY_COUNT, rays);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        REQUIRE(results[i].candidate_count == 1, "ray %u has %u candidates", i, results[i].candidate_count);
        const Hit *hit = &results[i].candidates[0].hit;
        assert_int_equal(is_top ? hit->instance : hit->primitive, i * stride);
    }
    /* That shader stops at the first AABB, but the candidates above have counted those. */
    return traversal_steps(top, RAY_COUNT, rays);
}

static Transform squashed(Transform transform, uint32_t axis, float factor)
{
    for (uint32_t row = 0; row < 3; row++)
        transform.matrix[row][axis] *= factor;
    return transform;
}

static const Transform unmoved = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
static const Transform turned = {{{0.36f, 0.48f, -0.8f, 0}, {-0.8f, 0.6f, 0, 0}, {0.48f, 0.64f, 0.6f, 0}}};

static void expect_cheap_from_afar(const Field *field)
{
    const Vec up = towards(field->axis, vec(0, 0, 1));
    const uint32_t most = cost_of(field, unmoved, up, 5) * 5 / 4;
    static const float distances[] = {1e5f, 1e7f, 1e10f};
    for (uint32_t i = 0; i < COUNT(distances); i++) {
        context("axis %u, from %g", field->axis, distances[i]);
        const Vec nearly_up = plus(up, towards(field->axis, vec(3 / distances[i], -2 / distances[i], 0)));
        assert_in_range(cost_of(field, unmoved, up, distances[i]), RAY_COUNT, most);
        assert_in_range(cost_of(field, unmoved, nearly_up, distances[i]), RAY_COUNT, most);
    }
}

static void expect_cheap_when_squashed(const Field *field)
{
    const Vec up = towards(field->axis, vec(0, 0, 1)), aslant = towards(field->axis, vec(0.7f, -1.5f, 1));
    const uint32_t most = cost_of(field, unmoved, up, 5) * 5 / 4;
    static const float factors[] = {1e-5f, 1e-6f, 1e-12f};
    for (uint32_t i = 0; i < COUNT(factors); i++) {
        context("axis %u, by %g", field->axis, factors[i]);
        const Transform flat = squashed(unmoved, field->axis, factors[i]);
        assert_in_range(cost_of(field, flat, up, 5), RAY_COUNT, most);
        assert_in_range(cost_of(field, flat, aslant, 5), RAY_COUNT, most);
        assert_in_range(
            cost_of(field, squashed(turned, field->axis, factors[i]), transformed(&turned, aslant), 5),
            RAY_COUNT, most);
    }
}

TEST_EACH_FLAG(a_far_origin_costs_no_more_than_a_near_one)
{
    for (uint32_t type = 0; type <= VK_GEOMETRY_TYPE_INSTANCES_KHR; type++) {
        const Field field = field_of(type, (type + variant.flags) % 3);
        expect_cheap_from_afar(&field);
    }
}

TEST_EACH_FLAG(a_squashed_instance_costs_no_more_than_a_plain_one)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const Field field = field_of(
            axis == variant.flags % 3 ? VK_GEOMETRY_TYPE_AABBS_KHR : VK_GEOMETRY_TYPE_TRIANGLES_KHR, axis);
        expect_cheap_when_squashed(&field);
    }
}

/* The ray lies in the AABB, which has no thickness to give it a margin. */
/* The stretch lies along no axis of the world or of the BLAS, so all nine entries are large. */
TEST_EACH_FLAG(an_instance_stretched_aslant_stays_in_its_place)
{
    static const double after[3][3] = {{0.36, 0.48, -0.8}, {-0.8, 0.6, 0}, {0.48, 0.64, 0.6}};
    static const double before[3][3] = {{2, -1, 2}, {2, 2, -1}, {-1, 2, 2}}; /* in thirds */
    const Structure *ball = built(sphere(16, 32), 0);
    const Vec across = vec(0.48f, 0.6f, 0.64f);
    static const double stretches[] = {1e3, 1e4, 1e5};
    for (uint32_t n = 0; n < COUNT(stretches); n++) {
        Transform transform = {0};
        for (uint32_t i = 0; i < 9; i++) {
            double sum = 0;
            for (uint32_t k = 0; k < 3; k++)
                sum += after[i / 3][k] * (k ? 1 : stretches[n]) * before[k][i % 3] / 3;
            transform.matrix[i / 3][i % 3] = (float)sum;
        }
        const Geometry placed = instances(1);
        placed.instances[0] = instance_of(ball, transform);
        const Hit hit = trace_one(built(placed, 0), ray(times(across, -3), across)).committed;
        REQUIRE(hit.kind != HIT_NONE && fabsf(hit.t - 2) < 0.03f, "stretched by %g, t is %g", stretches[n],
                hit.t);
    }
}

TEST_EACH_FLAG(a_far_ray_along_an_axis_meets_a_flat_aabb_or_a_point)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const Geometry geometry = boxes(2);
        geometry.boxes[0] = (Box){towards(axis, vec(0, 0, 1)), towards(axis, vec(0, 0, 1))};
        geometry.boxes[1] = (Box){towards(axis, vec(0, -1, 1)), towards(axis, vec(0, 0, 1))};
        const Structure *top = top_of(built(geometry, 0));
        static const float lengths[] = {1e-9f, 1, 1e9f};
        for (uint32_t i = 0; i < COUNT(lengths); i++) {
            context("axis %u, a direction of %g", axis, lengths[i]);
            expect_candidates(
                top, listing(ray(towards(axis, vec(0, 0, -1e12f)), towards(axis, vec(0, 0, lengths[i])))), 2);
        }
    }
}

TEST_EACH_FLAG(an_endless_aabb_overflows_no_ray_along_an_axis)
{
    const Geometry geometry = stacked_boxes(20);
    geometry.boxes[7] = box_about(vec(0, 0, 0), 1e30f);
    const Structure *top = top_of(built(geometry, 0));
    expect_candidates(top, listing(ray(vec(0, 0, 0), vec(0, 0, 1))), 20);
    expect_candidates(top, listing(ray(vec(0, 0, 0), vec(0, 0, 1e-5f))), 20);
}

TEST(a_tmin_of_negative_zero_costs_no_more_than_zero)
{
    const Structure *top = top_of(built(scattered_triangles(2000), 0));
    Ray rays[RAY_COUNT];
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        rays[i] = ray(random_point(1), random_direction());
    const uint32_t cost = traversal_steps(top, RAY_COUNT, rays);
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        rays[i].t_min = -0.0f;
    assert_int_equal(traversal_steps(top, RAY_COUNT, rays), cost);
}

/* Vulkan forbids it. */
TEST(a_negative_tmin_reaches_behind_the_origin)
{
    skip_unless_layered();
    const Structure *top = top_of(built(stacked_triangles(200), 0));
    Ray back = listing(ray(vec(0, 0, 150.5f), vec(0, 0, 1)));
    back.t_min = -100;
    expect_candidates(top, back, 150);
    back.t_max = -30;
    expect_candidates(top, back, 70);
    back.t_min = -1e30f;
    expect_candidates(top, back, 120);
}
