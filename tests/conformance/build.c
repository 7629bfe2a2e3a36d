/* Builds of each kind of primitive, at the sizes where a builder changes its code path. */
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
