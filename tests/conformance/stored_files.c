/* Serialized acceleration structures that another version or another device wrote. The files in fixtures/ fix
 * the released format: neither they nor the scenes here may ever change. */
#include <stdio.h>
#include <stdlib.h>

#include "support/expect.h"

enum {
    BLAS_COUNT = 3,
    TLAS_COUNT = 2,
    MAX_FILE_SIZE = 1 << 20
};

static const char *const names[BLAS_COUNT + TLAS_COUNT] = {"triangles", "boxes", "split", "instances",
                                                           "opened"};

/* Exact in floats, and independent of the suite's random numbers. Within the cube from -1 to 1. */
static Vec point(uint32_t i)
{
    return vec((float)((i * 37) % 127) / 64 - 1, (float)((i * 59) % 113) / 64 - 1,
               (float)((i * 83) % 109) / 64 - 1);
}

static AccelStruct *strip_and_triangle_soup(void)
{
    const Geometry strip = opaque(mesh(60, 62)), soup = triangles(20);
    for (uint32_t i = 0; i < strip.vertex_count; i++)
        strip.vertices[i] = vec((float)i / 32 - 1, (float)(i % 2), (float)(i % 5) / 32);
    for (uint32_t i = 0; i < strip.count; i++)
        set_indices(strip, i, i + (i % 2), i + 1 - (i % 2), i + 2);
    for (uint32_t i = 0; i < soup.count; i++)
        set_flat_triangle(soup, i, point(i), 0.25f);
    deactivate(soup, 7);
    return describe(ALLOW_UPDATE | ALLOW_COMPACTION, 3, (Geometry[]){strip, triangles(0), soup});
}

static AccelStruct *some_aabbs(void)
{
    const Geometry geometry = aabbs(30);
    for (uint32_t i = 0; i < geometry.count; i++)
        geometry.aabbs[i] = aabb_around(point(i), 0.125f);
    deactivate(geometry, 11);
    return describe(ALLOW_UPDATE | ALLOW_COMPACTION, 1, &geometry);
}

/* Only a large build splits, and inactive triangles take no space. */
static AccelStruct *split_triangles(void)
{
    const Geometry geometry = splittable(triangles(1100));
    for (uint32_t i = 0; i < geometry.count; i++) {
        set_triangle(geometry, i, point(i), point(i + 50), plus(point(i + 50), vec(0.03125f, 0, 0)));
        if (i >= 12)
            deactivate(geometry, i);
    }
    return describe(FAST_TRACE | ALLOW_COMPACTION, 1, &geometry);
}

static AccelStruct *some_instances(AccelStruct *const *blases, float spread, uint32_t flags)
{
    const Geometry geometry = instances(20);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const Vec at = times(point(i), spread);
        geometry.instances[i] = (Instance){
            .blas = (i % 4) < BLAS_COUNT ? blases[i % 4] : NULL,
            .transform = {{{0, 1, 0.25f, at.x}, {(i % 3) ? 1 : -1, 0, 0, at.y}, {0, 0.5f, 1, at.z}}},
            .mask = 1u << (i % 8),
            .custom_index = 0xFFFFFF - i,
            .sbt_offset = 1000 * i,
            .flags = i % 12,
        };
    }
    return describe(flags | ALLOW_COMPACTION, 1, &geometry);
}

/* A TLAS needs the BLASes before it to exist. */
static AccelStruct *scene(uint32_t index, AccelStruct *const *before)
{
    AccelStruct *(*const blases[BLAS_COUNT])(void) = {strip_and_triangle_soup, some_aabbs, split_triangles};
    context("%s", names[index]);
    if (index < BLAS_COUNT)
        return blases[index]();
    return index == BLAS_COUNT ? some_instances(before, 8, ALLOW_UPDATE)
                               : some_instances(before, 0.25f, FAST_TRACE);
}

static FILE *open_file(const char *folder, uint32_t index, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.bin", folder, names[index]);
    FILE *file = fopen(path, mode);
    REQUIRE(file, "cannot open %s", path);
    return file;
}

static Serialized *read_file(const char *folder, uint32_t index)
{
    Serialized *data = allocate(1, MAX_FILE_SIZE);
    FILE *file = open_file(folder, index, "rb");
    const size_t size = fread(data, 1, MAX_FILE_SIZE, file);
    fclose(file);
    REQUIRE(size >= sizeof *data && data->size == size, "the file is not whole");
    return data;
}

static void expect_to_load(Serialized *const *data)
{
    AccelStruct *loaded[COUNT(names)];
    for (uint32_t i = 0; i < COUNT(names); i++) {
        AccelStruct *expected = scene(i, loaded);
        expected->contents = contents_of(expected);
        assert_true(is_compatible(data[i]));
        assert_int_equal(data[i]->handle_count, i < BLAS_COUNT ? 0 : expected->contents.count);
        for (uint32_t n = 0; n < data[i]->handle_count; n++)
            data[i]->handles[n] =
                instance_record(&expected->contents.instances[n]).accelerationStructureReference;

        loaded[i] = deserialized(data[i], expected);
        expect_scene(loaded[i]);
        AccelStruct *copy = compacted(loaded[i]);
        if (copy->flags & ALLOW_UPDATE) {
            jitter(copy->geometries[0], 0.01f);
            update(copy);
        }
        expect_scene(copy);
    }
}

TEST(fixtures_deserialize_trace_compact_and_update)
{
    skip_unless_layered();
    const char *folder = getenv("COPPICE_TEST_FIXTURES");
    Serialized *data[COUNT(names)];
    for (uint32_t i = 0; i < COUNT(names); i++)
        data[i] = read_file(folder ? folder : FIXTURES, i);
    expect_to_load(data);
}

TEST(the_fixtures_scenes_serialize_and_load_on_this_device)
{
    skip_unless_layered();
    const char *folder = getenv("COPPICE_TEST_SAVE_FIXTURES");
    AccelStruct *accel_structs[COUNT(names)];
    Serialized *data[COUNT(names)];
    for (uint32_t i = 0; i < COUNT(names); i++) {
        accel_structs[i] = build(scene(i, accel_structs));
        data[i] = serialized(accel_structs[i]);
        if (folder) {
            FILE *file = open_file(folder, i, "wb");
            const bool written = fwrite(data[i], data[i]->size, 1, file) == 1;
            REQUIRE(fclose(file) == 0 && written, "cannot write to %s", folder);
        }
    }
    assert_true(header_of(accel_structs[2]).leaf_count > 12);
    assert_true(header_of(accel_structs[4]).plain_block);
    for (uint32_t i = 0; i < COUNT(names); i++)
        buffer_poison(accel_structs[i]->storage);
    expect_to_load(data);
}
