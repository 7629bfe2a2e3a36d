/* Builds of each kind of primitive, at the sizes where a builder changes its code path. */
#include <string.h>

#include "support/expect.h"

/* Either side of a leaf, a node, a tile of 256, one workgroup's 1,024 and a tile of 2,048. */
static const uint32_t sizes[] = {1, 2, 3, 8, 9, 65, 255, 256, 257, 1023, 1024, 1025, 2047, 2048, 2049, 4097};

static Geometry instances_of_a_few_triangles(uint32_t count)
{
    return scattered_instances(count, built(scattered_triangles(3), 0));
}

static void expect_each_size(Geometry (*make)(uint32_t count))
{
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        context("%u primitives", sizes[i]);
        expect_scene(built(make(sizes[i]), 0));
        reset_test_state();
    }
}

TEST(one_triangle)
{
    const AccelStruct *scene = built(stacked_triangles(1), 0);

    const Hit hit = expect_hit(scene, ray(vec(0.25f, 0, 3), vec(0, 0, -1)), 0, 2);
    assert_true(hit.front_or_opaque);
    assert_float_equal(hit.u, 0.375f, 1e-6f);
    assert_float_equal(hit.v, 0.5f, 1e-6f);
    expect_miss(scene, ray(vec(0.75f, 0, 3), vec(0, 0, -1)));
    expect_miss(scene, ray(vec(0.25f, 0, 3), vec(0, 0, 1)));
}

TEST(triangles_of_each_size)
{
    expect_each_size(scattered_triangles);
}

TEST(meshes_of_each_size)
{
    expect_each_size(terrain);
}

TEST(aabbs_of_each_size)
{
    expect_each_size(scattered_aabbs);
}

TEST(instances_of_each_size)
{
    expect_each_size(instances_of_a_few_triangles);
}

TEST_EACH_BUILDER(each_kind_of_primitive)
{
    const uint32_t count = variant.large ? 3000 : 700;
    expect_scene(built(scattered_triangles(count), 0));
    expect_scene(built(terrain(count), 0));
    expect_scene(built(scattered_aabbs(count), 0));
    expect_scene(built(instances_of_a_few_triangles(count), 0));
}

TEST(a_hundred_thousand_triangles)
{
    expect_scene(built(scattered_triangles(100000), FAST_BUILD));
}

TEST(a_mesh_of_a_hundred_thousand_triangles)
{
    expect_scene(built(terrain(100001), FAST_TRACE));
}

TEST(thirty_thousand_instances)
{
    expect_scene(built(instances_of_a_few_triangles(30000), 0));
}

/* Eight small clusters, which become the root's children, lie two to a quadrant and in two close layers. By
 * their centres each pair would get a lower and an upper slot, although both lie in one layer. */
TEST(fast_trace_orders_children_by_the_axis_that_separates_them)
{
    skip_unless_layered();
    static const float quadrants[][2] = {{0, 0}, {1, 1}, {0, 1}, {1, 0}};
    const Geometry geometry = triangles(2048);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const uint32_t quadrant = i % 4;
        const float shift = 0.1f * (float)(i / 4 % 2), z = quadrant < 2 ? 0 : 0.1f;
        const Vec centre = vec(quadrants[quadrant][0] + shift, quadrants[quadrant][1], z);
        set_flat_triangle(geometry, i, centre, 0.003f);
    }
    const AccelStruct *blas = built(geometry, FAST_TRACE);

    const CoppiceNode *root = buffer_read(buffer_part(blas->storage, sizeof(CoppiceHeader), sizeof *root));
    uint8_t low[COPPICE_WIDTH], high[COPPICE_WIDTH];
    memcpy(low, &root->low_z, sizeof low);
    memcpy(high, &root->high_z, sizeof high);
    for (uint32_t lower = 0; lower < 4; lower++)
        for (uint32_t upper = 4; upper < COPPICE_WIDTH; upper++)
            REQUIRE(high[lower] <= low[upper], "slot %u reaches above slot %u", lower, upper);
}
