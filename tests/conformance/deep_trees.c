/* Sizes that grow geometrically, so that a BVH is deeper than any traversal's stack. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/expect.h"
#include "support/mock.h"
#include "support/stored.h"

enum {
    SMALLEST = -36,
    MIDDLE = 20,
    LARGEST = 76
};

/* For each power of two from `first` up to `end`, `copies` triangles of that size and at that distance along
 * z. */
static Geometry doubling_triangles(int first, int end, uint32_t copies)
{
    const Geometry geometry = triangles((uint32_t)(end - first) * copies);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const float size = ldexpf(1, first + (int)(i / copies));
        set_flat_triangle(geometry, i, vec(0, 0, size * (1 + (float)(i % copies) / 64)), size);
    }
    return geometry;
}

/* Rays from the smallest triangles' end descend first, with the most left on the stack. The oracle checks
 * that no candidate is lost or comes twice. */
static void expect_all_intersected(const AccelStruct *accel_struct, uint32_t count)
{
    Ray rays[] = {
        list_all_hits(ray(vec(0, 0, 0), vec(0, 0, 1))),
        list_all_hits(ray(vec(0, 0, 0), vec(0.1f, -0.2f, 1))),
        list_all_hits(ray(vec(0, 0, 0), vec(-0.1f, 0.2f, 1))),
        ray(vec(0, 0, 0), vec(0.1f, 0.1f, 1)),
        ray(vec(0, 0, 0), vec(0, 0, 1)),
    };
    rays[3].accept = 1u << 13;
    rays[4].flags = RAY_OPAQUE;
    assert_int_equal(expect_rays(accel_struct, COUNT(rays), rays), COUNT(rays) * count);
}

TEST_EACH_BUILDER(an_unbalanced_blas)
{
    const Geometry geometry = doubling_triangles(SMALLEST, LARGEST, variant.large ? 10 : 1);
    AccelStruct *scene = built(geometry, ALLOW_COMPACTION);
    expect_all_intersected(scene, geometry.count);
    scene = compacted(scene);
    expect_all_intersected((scene->flags & ALLOW_UPDATE) ? update(scene) : scene, geometry.count);

    /* These rays are as short as the smallest triangle, and an acceleration structure may span 2^100 of a
     * ray's lengths. */
    expect_scene(built(doubling_triangles(SMALLEST, SMALLEST + 96, variant.large ? 11 : 1), 0));
}

TEST(an_unbalanced_blas_of_aabbs)
{
    const Geometry geometry = aabbs(4 * (LARGEST - SMALLEST));
    for (uint32_t i = 0; i < geometry.count; i++) {
        const float size = ldexpf(1, SMALLEST + (int)(i / 4));
        geometry.aabbs[i] = aabb_around(vec(0, 0, size), size / 2);
    }
    expect_all_intersected(built(geometry, 0), geometry.count);
}

/* `copies` instances for each power of two, and then three of `innermost`. */
static AccelStruct *doubling_instances(int first, uint32_t copies, const AccelStruct *innermost)
{
    const uint32_t steps = (uint32_t)(LARGEST - first);
    const Geometry geometry = instances(steps * copies + 3);
    for (uint32_t i = 0; i < geometry.count; i++)
        geometry.instances[i] = instance_of(innermost, translation(vec(0, 0, 0)));
    Build *builds = allocate(steps, sizeof *builds);
    for (uint32_t step = 0; step < steps; step++) {
        AccelStruct *blas =
            describe(0, 1, (Geometry[]){doubling_triangles(first + (int)step, first + (int)step + 1, 1)});
        builds[step] = plan_build(blas);
        for (uint32_t i = 0; i < copies; i++)
            geometry.instances[step * copies + i].blas = blas;
    }
    run_builds(steps, builds);
    return built(geometry, 0);
}

TEST_EACH_BUILDER(an_unbalanced_tlas)
{
    const uint32_t copies = variant.large ? 10 : 1;
    expect_all_intersected(doubling_instances(SMALLEST, copies, NULL), (LARGEST - SMALLEST) * copies);
}

TEST(unbalanced_blases_in_an_unbalanced_tlas)
{
    const Geometry all_sizes = doubling_triangles(SMALLEST, LARGEST, 2),
                   small_sizes = doubling_triangles(SMALLEST, MIDDLE, 6);
    expect_all_intersected(doubling_instances(SMALLEST, 2, built(all_sizes, 0)), 4 * all_sizes.count);
    expect_all_intersected(doubling_instances(MIDDLE, 6, built(small_sizes, 0)),
                           3 * small_sizes.count + 6 * (LARGEST - MIDDLE));
}

TEST(a_stack_in_shared_memory_overflows_like_a_private_one)
{
    for (uint32_t is_shared = 0; is_shared < 2; is_shared++) {
        set_variable("VK_COPPICE_RAY_TRACING_SHARED_STACK", is_shared ? "on" : "off");
        push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
        compute_pipeline(query_shader());
        assert_int_equal(mock.shared_variables, is_shared);
        const Geometry geometry = doubling_triangles(SMALLEST, LARGEST, 2);
        const AccelStruct *tlas = doubling_instances(SMALLEST, 2, built(geometry, 0));
        expect_all_intersected(tlas, 4 * geometry.count);
        device_pop();
    }
}

static uint32_t bvh_depth_with(const char *builder, Geometry geometry)
{
    static const char setting[] = "VK_COPPICE_RAY_TRACING_BUILDER";
    const char *before = os_environment_get(setting);
    before = before ? duplicate(before, strlen(before) + 1) : "";
    os_environment_set(setting, builder);
    device_push(&(DeviceOptions){0});
    os_environment_set(setting, before);
    const Serialized *data = serialized(built(geometry, 0));
    const uint32_t depth = stored_depth(data, data->size);
    device_pop();
    return depth;
}

TEST(the_implicit_builders_bvh_stays_shallow)
{
    skip_unless_layered();
    for (uint32_t copies = 1; copies <= 10; copies += 9) {
        const Geometry geometry = doubling_triangles(SMALLEST, LARGEST, copies);
        const uint32_t depth = bvh_depth_with("implicit", geometry);
        assert_in_range(depth, 1, (uint32_t)log2(geometry.count));
        assert_true(bvh_depth_with("hploc", geometry) > depth);
    }
}

/* Slivers along the diagonal of a cube, and among them a wide triangle for each ray. All have the cube as
 * their AABB. lavapipe 22 allows 65,535 iterations of all loops together, and would lose hits if a leaf took
 * two. */
TEST(a_ray_that_must_test_fifty_thousand_leaves)
{
    const Geometry geometry = triangles(50000);
    Ray rays[50];
    for (uint32_t i = 0; i < geometry.count; i++) {
        const Vec tip = times(random_direction(), (i % 1000) ? 1e-3f : 0.9f);
        set_triangle(geometry, i, vec(-1, -1, -1), vec(1, 1, 1), tip);
        if (i % 1000 == 0) {
            const Vec direction = times(random_direction(), 0.01f);
            rays[i / 1000] = ray(minus(times(tip, 0.9f), direction), direction);
            rays[i / 1000].flags = RAY_OPAQUE;
        }
    }
    assert_true(expect_rays(built(geometry, 0), COUNT(rays), rays) >= COUNT(rays) / 2);
}
