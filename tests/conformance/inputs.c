/* Every way to lay out the inputs of a build. */
#include "support/expect.h"

static Layout offset_layout(void)
{
    return (Layout){.misaligned = true,
                    .first_vertex = 5,
                    .stride_padding = 3,
                    .primitive_offset = 7,
                    .transform_offset = 5};
}

static Geometry with_layout(Geometry geometry, Layout layout)
{
    geometry.layout = layout;
    return geometry;
}

static Geometry with_random_transform(Geometry geometry)
{
    const Transform transform = random_transform(2);
    geometry.transform = duplicate(&transform, sizeof transform);
    return geometry;
}

TEST(each_vertex_format)
{
    for (uint32_t i = 0; i < VERTEX_FORMAT_COUNT; i++) {
        context("format %d", vertex_formats[i].format);
        VkFormatProperties properties;
        vkGetPhysicalDeviceFormatProperties(device.physical, vertex_formats[i].format, &properties);
        if (!(properties.bufferFeatures & VK_FORMAT_FEATURE_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR)) {
            REQUIRE(i >= MANDATORY_FORMAT_COUNT && !device.layered, "it is not offered");
            continue;
        }
        Layout with_offsets = offset_layout();
        with_offsets.format = vertex_formats[i].format;
        const Layout plain = {.format = with_offsets.format};
        const Geometry geometries[] = {
            with_layout(scattered_triangles(40), plain),
            with_layout(scattered_triangles(40), with_offsets),
            with_layout(with_random_transform(terrain((i % 4) ? 40 : 1100)), with_offsets),
        };
        expect_scene(build(describe(0, COUNT(geometries), geometries)));
    }
}

TEST(each_index_type_with_each_offset)
{
    const Layout layouts[] = {
        {.misaligned = true},    {.first_vertex = 9},     {.stride_padding = 1}, {.stride_padding = 1000},
        {.primitive_offset = 1}, {.transform_offset = 3}, offset_layout(),
    };
    for (uint32_t i = 0; i < COUNT(layouts); i++) {
        context("layout %u", i);
        Geometry geometries[] = {unindexed(terrain(31)), terrain(31), terrain(31)};
        for (uint32_t n = 0; n < COUNT(geometries); n++)
            geometries[n] = with_layout(with_random_transform(geometries[n]), layouts[i]);
        geometries[2].layout.short_indices = true;
        expect_scene(build(describe(0, COUNT(geometries), geometries)));
    }
}

TEST(short_indices_reach_their_limit_and_first_vertex_goes_beyond)
{
    const Geometry geometry =
        with_layout(mesh(2, 65536), (Layout){.short_indices = true, .first_vertex = 70000});
    set_indices(geometry, 0, 65535, 32768, 32767);
    set_indices(geometry, 1, 0, 65534, 1);
    set_flat_triangle(geometry, 0, vec(0, 0, 1), 1);
    set_flat_triangle(geometry, 1, vec(0, 0, 2), 1);
    expect_scene(built(geometry, 0));
}

TEST_EACH_BUILDER(aabbs_and_instances_with_offsets_padding_and_minimal_alignment)
{
    const uint32_t count = variant.large ? 1100 : 20;
    expect_scene(built(with_layout(scattered_aabbs(count), offset_layout()), 0));

    Geometry geometry = with_layout(scattered_instances(count, built(terrain(2), 0)), offset_layout());
    expect_scene(built(geometry, 0));
    geometry.layout.pointers = true;
    expect_scene(built(geometry, 0));
}

static AccelStruct *of_many_geometries(uint32_t count, Geometry (*make)(uint32_t count))
{
    Geometry *geometries = allocate(count, sizeof *geometries);
    for (uint32_t i = 0; i < count; i++) {
        geometries[i] = make(i % 4);
        geometries[i].flags = random_below(4);
        const Vec place = random_point(20);
        for (uint32_t n = 0; n < geometries[i].vertex_count; n++)
            geometries[i].vertices[n] = plus(geometries[i].vertices[n], place);
    }
    return describe(0, count, geometries);
}

TEST(geometries_by_pointers_some_of_them_empty)
{
    Geometry (*const makers[])(uint32_t) = {terrain, scattered_aabbs};
    for (uint32_t i = 0; i < COUNT(makers); i++) {
        AccelStruct *accel_struct = of_many_geometries(21, makers[i]);
        accel_struct->geometry_pointers = true;
        expect_scene(build(accel_struct));
    }
}

TEST(thousands_of_geometries)
{
    expect_scene(build(of_many_geometries(600, terrain)));
    expect_scene(build(of_many_geometries(3000, terrain)));
    /* Too many for a leaf's geometry and primitive to share a word of scratch. */
    expect_scene(build(of_many_geometries(16000, terrain)));
}

TEST(more_geometries_than_a_workgroup_has_primitives)
{
    enum {
        GEOMETRY_COUNT = 1500
    };
    Geometry *geometries = allocate(GEOMETRY_COUNT, sizeof *geometries);
    for (uint32_t i = 0; i < GEOMETRY_COUNT; i++)
        geometries[i] = scattered_triangles(i % 499 == 1 ? 2 : 0);
    expect_scene(build(describe(0, GEOMETRY_COUNT, geometries)));
}

TEST_EACH_BUILDER(some_or_all_primitives_inactive)
{
    const uint32_t count = variant.large ? 1100 : 30;
    const Geometry geometries[] = {unindexed(terrain(count)), scattered_aabbs(count),
                                   scattered_instances(count, built(terrain(2), 0))};
    for (uint32_t kind = 0; kind < COUNT(geometries); kind++) {
        context("geometry type %d", geometries[kind].type);
        for (uint32_t i = 0; i < count; i++)
            if (i % 3 == 0 || i > count / 2)
                deactivate(geometries[kind], i);
        expect_scene(built(geometries[kind], 0));
        for (uint32_t i = 0; i < count; i++)
            deactivate(geometries[kind], i);
        expect_empty(built(geometries[kind], 0));
    }
}

TEST(a_half_float_nan_is_inactive)
{
    const Geometry geometry =
        with_layout(stacked_triangles(3), (Layout){.format = VK_FORMAT_R16G16B16A16_SFLOAT});
    deactivate(geometry, 0);
    expect_hit(built(geometry, 0), ray(vec(0, 0, 0), vec(0, 0, 1)), 1, 2);
}

TEST(instances_of_every_kind_of_blas)
{
    const AccelStruct *blases[] = {built(terrain(50), 0),  built(scattered_aabbs(9), 0),
                                   built(triangles(0), 0), build(describe(0, 0, NULL)),
                                   built(triangles(4), 0), NULL};
    const Geometry geometry = scattered_instances(60, NULL);
    for (uint32_t i = 0; i < geometry.count; i++)
        geometry.instances[i].blas = blases[i % COUNT(blases)];
    expect_scene(built(geometry, 0));
}

TEST_EACH_BUILDER(primitives_that_all_coincide)
{
    const uint32_t count = variant.large ? 1100 : 100;
    const Geometry same_triangles = triangles(count), same_aabbs = aabbs(count),
                   same_instances = instances(count);
    const AccelStruct *one = built(stacked_triangles(1), 0);
    for (uint32_t i = 0; i < count; i++) {
        set_flat_triangle(same_triangles, i, vec(0, 0, 1), 1);
        same_aabbs.aabbs[i] = aabb_around(vec(0, 0, 2), 1);
        same_instances.instances[i] = instance_of(one, translation(vec(0, 0, 0)));
    }
    const Geometry geometries[] = {same_triangles, same_aabbs, same_instances};
    const Ray through = list_all_hits(ray(vec(0, 0, 0), vec(0, 0, 1)));
    for (uint32_t i = 0; i < COUNT(geometries); i++)
        assert_int_equal(expect_rays(built(geometries[i], 0), 1, &through), count);
}
