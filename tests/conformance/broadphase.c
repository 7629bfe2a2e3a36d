/* The library's broad phase, against brute force. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "shared/broadphase_scratch.h"
#include "support/world.h"

enum {
    RAY_COUNT = 203
};

static Body cube(float x, float y, float z, float side)
{
    return (Body){.low = {x, y, z}, .high = {x + side, y + side, z + side}};
}

static Body *scattered_bodies(uint32_t count)
{
    const float radius = cbrtf((float)count) / 2;
    Body *bodies = allocate(count, sizeof *bodies);
    for (uint32_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            bodies[i].low[axis] = random_between(-radius, radius);
            bodies[i].high[axis] = bodies[i].low[axis] + random_between(0.2f, 1.5f);
        }
    }
    return bodies;
}

/* From a corner of one AABB to a corner of another, where the last bit decides. Some are axis-parallel. */
static CoppiceRay *grazing_rays(const Body *bodies, uint32_t count)
{
    CoppiceRay *rays = allocate(RAY_COUNT, sizeof *rays);
    for (uint32_t i = 0; i < RAY_COUNT && count > 0; i++) {
        const Body *from = &bodies[random_below(count)], *to = &bodies[random_below(count)];
        for (int axis = 0; axis < 3; axis++) {
            rays[i].origin[axis] = (random_below(2) ? from->low : from->high)[axis];
            const float offset = (random_below(2) ? to->low : to->high)[axis] - rays[i].origin[axis];
            rays[i].direction[axis] = random_below(6) ? offset : copysignf(0, offset);
        }
        rays[i].t_min = (i % 5) ? 0 : -INFINITY;
        rays[i].t_max = (i % 3) ? 1 : INFINITY;
    }
    return rays;
}

/* Both searches. Returns the count of AABB pairs. */
static uint64_t expect_searches(World *world)
{
    expect_pairs(world, grazing_rays(world->bodies, world->broadphase.box_count), RAY_COUNT);
    return expect_pairs(world, NULL, 0);
}

static uint64_t expect_world(World *world, const Body *bodies, uint32_t count)
{
    world_build(world, bodies, count);
    return expect_searches(world);
}

static void expect_each_size_built_and_refitted(World *world)
{
    static const uint32_t sizes[] = {0, 1, 2, 3, 8, 9, 65, 129, 513, 1024, 1025, 5000};
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        context("%u AABBs", sizes[i]);
        Body *bodies = scattered_bodies(sizes[i]);
        expect_world(world, bodies, sizes[i]);

        const Body *moved = scattered_bodies(sizes[i]);
        for (uint32_t j = 0; j < sizes[i]; j += 7)
            bodies[j] = moved[j];
        world_refit(world);
        expect_searches(world);
    }
}

TEST(each_size_with_the_hploc_builder)
{
    expect_each_size_built_and_refitted(world_create_with(COPPICE_BUILDER_HPLOC));
}

TEST(each_size_with_the_linear_builder)
{
    expect_each_size_built_and_refitted(world_create_with(COPPICE_BUILDER_LINEAR));
}

TEST(each_size_with_the_implicit_builder)
{
    expect_each_size_built_and_refitted(world_create_with(COPPICE_BUILDER_IMPLICIT));
}

TEST(two_aabbs_that_touch_or_are_one_ulp_apart)
{
    World *world = world_create();
    const Body negative = {.low = {-1, -1, -1}, .high = {-0.0f, -0.0f, -0.0f}};
    assert_int_equal(expect_world(world, (Body[]){cube(0, 0, 0, 1), cube(1, 1, 1, 1)}, 2), 1);
    assert_int_equal(expect_world(world, (Body[]){cube(0, 0, 0, 1), cube(1 + FLT_EPSILON, 1, 1, 1)}, 2), 0);
    assert_int_equal(expect_world(world, (Body[]){negative, cube(0, 0, 0, 1)}, 2), 1);
    world_build(world, (Body[]){negative, cube(FLT_TRUE_MIN, 0, 0, 1)}, 2);
    assert_int_equal(expect_pairs(world, NULL, 0), 0);
}

TEST(a_lattice_of_touching_aabbs_at_any_scale)
{
    enum {
        SIDE = 11,
        CELLS = SIDE * SIDE * SIDE,
        PAIRS_PER_AXIS = 3 * SIDE - 2
    };
    static const float grids[][2] = {{0, 1}, {-0.37f, 0.1f}, {1e6f, 0.3f}, {0, 1e-25f}, {-1e25f, 3e24f}};
    World *world = world_create();
    for (uint32_t i = 0; i < COUNT(grids); i++) {
        const float start = grids[i][0], step = grids[i][1];
        context("from %g by %g", start, step);
        Body *bodies = allocate(CELLS, sizeof *bodies);
        for (uint32_t cell = 0; cell < CELLS; cell++) {
            for (uint32_t axis = 0, rest = cell; axis < 3; axis++, rest /= SIDE) {
                bodies[cell].low[axis] = start + step * (float)(rest % SIDE);
                bodies[cell].high[axis] = start + step * (float)((rest % SIDE) + 1);
            }
        }
        assert_int_equal(expect_world(world, bodies, CELLS),
                         (PAIRS_PER_AXIS * PAIRS_PER_AXIS * PAIRS_PER_AXIS - CELLS) / 2);
    }
}

TEST(identical_aabbs_and_points)
{
    enum {
        AABB_COUNT = 1100
    };
    World *world = world_create();
    Body *bodies = allocate(AABB_COUNT, sizeof *bodies);
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < AABB_COUNT; i++)
            bodies[i] = cube(3, -4, 5, (float)side);
        assert_int_equal(expect_world(world, bodies, AABB_COUNT), AABB_COUNT * (AABB_COUNT - 1) / 2);
    }
}

TEST(scenes_in_a_plane_and_on_a_line)
{
    enum {
        AABB_COUNT = 1500
    };
    World *world = world_create();
    Body *bodies = scattered_bodies(AABB_COUNT);
    for (int axis = 0; axis < 2; axis++) {
        for (uint32_t i = 0; i < AABB_COUNT; i++)
            bodies[i].low[axis] = bodies[i].high[axis] = (i % 2) ? 0.0f : -0.0f;
        assert_true(expect_world(world, bodies, AABB_COUNT) > AABB_COUNT);
    }
}

TEST(sizes_that_grow_geometrically)
{
    enum {
        AABB_COUNT = 1200
    };
    Body *bodies = allocate(AABB_COUNT, sizeof *bodies);
    for (uint32_t i = 0; i < AABB_COUNT; i++) {
        const float side = exp2f((float)i / 8 - 60);
        bodies[i] = cube(side, 0, 0, side);
    }
    World *world = world_create();
    world_build(world, bodies, AABB_COUNT);
    assert_true(expect_pairs(world, NULL, 0) > AABB_COUNT);
    /* A ray to one of the largest AABBs would meet the smallest at a subnormal t, which a device may
     * flush. */
    expect_pairs(world, grazing_rays(bodies, AABB_COUNT / 2), RAY_COUNT);
}

/* No pair shows it, so this reads the size histogram that the last search for AABB pairs left in scratch. */
static uint32_t oversized_aabb_count(const World *world)
{
    const uint32_t *histogram = buffer_read(buffer_part(world->scratch, 0, SIZE_HISTOGRAM_BYTES));
    return histogram[SIZE_CLASSES + 1];
}

/* The list of oversized AABBs has room for 256. Of more, it takes the largest class: every ninth here. */
TEST(oversized_aabbs_few_and_many)
{
    enum {
        AABB_COUNT = 2000
    };
    static const uint32_t counts[] = {0, 1, 2, 255, 256, 257, 700};
    World *world = world_create();
    for (uint32_t i = 0; i < COUNT(counts); i++) {
        context("%u oversized", counts[i]);
        Body *bodies = scattered_bodies(AABB_COUNT);
        for (uint32_t j = 0; j < counts[i]; j++) {
            Body *oversized = &bodies[(j * 37) % AABB_COUNT];
            oversized->low[j % 3] = oversized->low[(j + 1) % 3] = (j % 9) ? -100 : -1000;
            oversized->high[j % 3] = oversized->high[(j + 1) % 3] = 100;
        }
        expect_world(world, bodies, AABB_COUNT);
        assert_int_equal(oversized_aabb_count(world),
                         counts[i] <= MAX_OVERSIZED ? counts[i] : (counts[i] + 8) / 9);
    }
}

/* More pairs than one thread could find within lavapipe 22's budget of iterations. */
TEST(seventy_thousand_aabbs_overlap_one_aabb_and_one_ray)
{
    enum {
        AABB_COUNT = 70000
    };
    World *world = world_create();
    Body *bodies = allocate(AABB_COUNT + 1, sizeof *bodies);
    for (uint32_t i = 0; i < AABB_COUNT; i++)
        bodies[i] = cube(2 * (float)i, 0, 0, 1);
    bodies[AABB_COUNT] = cube(0, 1, 0, 2 * AABB_COUNT);
    world_build(world, bodies, AABB_COUNT + 1);

    const Pairs pairs = find_pairs(world, NULL, 0, AABB_COUNT);
    assert_int_equal(pairs.count, AABB_COUNT);
    for (uint32_t i = 0; i < AABB_COUNT; i++)
        assert_true(pairs.items[i].first == i && pairs.items[i].second == AABB_COUNT);

    const uint64_t count =
        find_pairs(world, &(CoppiceRay){{0, 0.5f, 0.5f}, 0, {1, 0, 0}, INFINITY}, 1, 0).count;
    assert_true(count == AABB_COUNT || (device.is_lavapipe_22 && (count & COPPICE_PAIRS_INCOMPLETE)));
}

TEST(coordinates_that_are_huge_infinite_inverted_or_nan)
{
    enum {
        AABB_COUNT = 1300
    };
    static const float extremes[] = {NAN,      -NAN,  INFINITY, -INFINITY, FLT_MAX,
                                     -FLT_MAX, 1e19f, -1e30f,   2e30f,     0};
    World *world = world_create();
    Body *bodies = scattered_bodies(AABB_COUNT);
    const CoppiceRay *rays = grazing_rays(bodies, AABB_COUNT);
    for (uint32_t i = 0; i < AABB_COUNT; i++) {
        Body *body = &bodies[random_below(AABB_COUNT / 2)];
        (random_below(2) ? body->low : body->high)[random_below(3)] = extremes[random_below(COUNT(extremes))];
    }
    bodies[0] = (Body){.low = {-INFINITY, -INFINITY, -INFINITY}, .high = {INFINITY, INFINITY, INFINITY}};
    bodies[1] = cube(1e30f, 1e30f, 1e30f, 1e30f);
    bodies[2] = cube(3e30f, 1e30f, 1e30f, 1e30f);
    expect_world(world, bodies, AABB_COUNT);
    assert_true(expect_pairs(world, rays, RAY_COUNT) > RAY_COUNT);
}

TEST(a_refit_deactivates_and_activates_aabbs)
{
    World *world = world_create();
    Body bodies[] = {cube(0, 0, 0, 1), cube(0, 0, 0, 1), cube(0, 0, 0, 1), cube(1, 1, 1, -1)};
    assert_int_equal(expect_world(world, bodies, COUNT(bodies)), 3);
    bodies[0].low[0] = NAN;
    world_refit(world);
    assert_int_equal(expect_searches(world), 1);
    bodies[0] = bodies[3] = bodies[1];
    world_refit(world);
    assert_int_equal(expect_searches(world), 6);
}

TEST(edge_cases_of_the_ray_aabb_test)
{
    static const struct {
        CoppiceRay ray;
        uint32_t count;
    } cases[] = {
        {{{0, 1, -1}, 0, {-0.0f, 0, 1}, 1}, 1},
        {{{0, 1, -1}, 0, {0, 0, 1}, 0.99f}, 0},
        {{{0.5f, 0.5f, 0.5f}, 0, {0, 0, 0}, 0}, 1},
        {{{0.5f, 0.5f, 0.5f}, 1, {0, 0, 0}, 0}, 0},
        {{{0.5f, 0.5f, 3}, -4, {0, 0, 1}, 0}, 1},
        {{{0.5f, 0.5f, 3}, 0, {0, 0, 1}, INFINITY}, 0},
        {{{NAN, 0, 0}, 0, {1, 1, 1}, 1}, 0},
        {{{0, 0, 0}, 0, {1, NAN, 1}, 1}, 0},
        {{{0, 0, 0}, NAN, {1, 1, 1}, 1}, 0},
        {{{0, 0, 0}, 0, {1, 1, 1}, NAN}, 0},
        {{{-INFINITY, 0, 0}, 0, {1, 0, 0}, INFINITY}, 0},
        {{{0, 0, 0}, 0, {0x1p126f, 0, 0}, 1}, 0},
        {{{-1e37f, 0, 0}, 0, {1e37f, 0, 0}, 2}, 1},
        {{{-1, 0, 0}, 0, {FLT_MIN, 0, 0}, INFINITY}, 1},
    };
    World *world = world_create();
    const Body aabb = cube(0, 0, 0, 1);
    world_build(world, &aabb, 1);
    assert_int_equal(expect_pairs(world, &cases[0].ray, 0), 0);
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        context("ray %u", i);
        assert_int_equal(expect_pairs(world, &cases[i].ray, 1), cases[i].count);
    }
}

/* The guard after the list catches a write past its end. */
TEST(a_pair_list_that_overflows_has_the_full_count_and_valid_pairs)
{
    enum {
        AABB_COUNT = 900
    };
    World *world = world_create();
    world_build(world, scattered_bodies(AABB_COUNT), AABB_COUNT);
    const CoppiceRay *searches[] = {NULL, grazing_rays(world->bodies, AABB_COUNT)};
    for (uint32_t i = 0; i < COUNT(searches); i++) {
        const Pairs all = brute_force_pairs(world, searches[i], RAY_COUNT);
        const uint32_t capacities[] = {0, 1, 77, (uint32_t)all.count - 1};
        for (uint32_t j = 0; j < COUNT(capacities); j++) {
            const Pairs some = find_pairs(world, searches[i], RAY_COUNT, capacities[j]);
            assert_int_equal(some.count, all.count);
            for (uint32_t k = 0; k < capacities[j]; k++) {
                assert_non_null(
                    bsearch(&some.items[k], all.items, all.count, sizeof(CoppicePair), compare_pairs));
                assert_true(k == 0 || compare_pairs(&some.items[k - 1], &some.items[k]) < 0);
            }
        }
    }
}

TEST(invalid_arguments_are_rejected_and_logged)
{
    World *world = world_create();
    world_build(world, scattered_bodies(2), 2);
    const CoppiceBroadphase good = world->broadphase;
    CoppiceRecorder *recorder = world_recorder(world);

    CoppiceBroadphase bad[] = {good, good, good, good, good, good, good};
    bad[0].size = 0;
    bad[1].box_count = COPPICE_MAX_PRIMITIVES + 1;
    bad[2].box_stride = 20;
    bad[3].box_stride = 26;
    bad[4].boxes = 0;
    bad[5].tree += 128;
    bad[6].scratch = 0;
    for (uint32_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(coppice_cmd_build_broadphase(recorder, &bad[i]), VK_ERROR_UNKNOWN);

    const VkDeviceAddress list_address = buffer_create("list", 64, 0).address;
    const CoppicePairList lists[] = {
        {0, list_address, 1}, {list_address + 4, list_address + 16, 1}, {list_address, 0, 1}};
    for (uint32_t i = 0; i < COUNT(lists); i++)
        assert_int_equal(coppice_cmd_find_box_pairs(recorder, &good, &lists[i]), VK_ERROR_UNKNOWN);
    assert_int_equal(coppice_cmd_find_ray_pairs(recorder, &good, 1, list_address + 8,
                                                &(CoppicePairList){.count = list_address}),
                     VK_ERROR_UNKNOWN);
    assert_int_equal(world->logged_errors, COUNT(bad) + COUNT(lists) + 1);
}
