/* Acceleration structures of more than 4 GiB, or with the most triangles, instances or geometries. They
 * repeat one tile or triangle, and their hits are known without the oracle. */
#include <math.h>

#include "support/expect.h"

enum {
    TILE_SIDE = 128,
    TILE_TRIANGLES = TILE_SIDE * TILE_SIDE,
    TILES_IN_A_ROW = 128,
    RAY_COUNT = 1 << 16
};

/* Triangle i of a tile covers the middle of a unit cell, and shares nothing with its neighbours. */
static Vec cell_of(uint32_t triangle)
{
    const uint32_t row = triangle / TILE_SIDE;
    return vec((float)(triangle % TILE_SIDE), (float)row, 0);
}

static Vec place_of(uint32_t tile)
{
    const uint32_t row = tile / TILES_IN_A_ROW;
    return vec((float)((tile % TILES_IN_A_ROW) * TILE_SIDE), (float)(row * TILE_SIDE),
               (float)(1 + (tile % 7)));
}

static VkDeviceSize device_memory(void)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device.physical, &memory);
    VkDeviceSize largest = 0;
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if ((memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) &&
            memory.memoryHeaps[i].size > largest)
            largest = memory.memoryHeaps[i].size;
    return largest;
}

/* Only one tile is uploaded, and the acceleration structure's contents stay unknown to the oracle. The first
 * tile lacks its last triangle. There must be memory for `copies` of the acceleration structure besides. */
static AccelStruct *build_tiles(uint32_t count, uint32_t copies)
{
    Transform *places = allocate(count, sizeof *places);
    Geometry tile = triangles(TILE_TRIANGLES), *tiles = allocate(count, sizeof *tiles);
    tile.transform = places;
    for (uint32_t i = 0; i < TILE_TRIANGLES; i++)
        set_flat_triangle(tile, i, cell_of(i), 0.25f);
    for (uint32_t i = 0; i < count; i++) {
        tiles[i] = tile;
        places[i] = translation(place_of(i));
    }
    tiles[0].count--;
    AccelStruct *accel_struct = describe(FAST_BUILD | ALLOW_COMPACTION, count, tiles);
    const VkAccelerationStructureBuildSizesInfoKHR sizes = sizes_of(accel_struct);
    skip_unless((1 + copies) * sizes.accelerationStructureSize + sizes.buildScratchSize <
                    (device_memory() / 4) * 3,
                "the device has too little memory");
    create(accel_struct, sizes.accelerationStructureSize);

    Build planned = plan_inputs(describe(accel_struct->flags, 1, &tile));
    VkAccelerationStructureGeometryKHR *geometries = allocate(count, sizeof *geometries);
    planned.ranges = allocate(count, sizeof *planned.ranges);
    const Buffer transforms = buffer_with_data("transforms", places, count * sizeof *places, 0);
    for (uint32_t i = 0; i < count; i++) {
        geometries[i] = planned.info.pGeometries[0];
        geometries[i].geometry.triangles.transformData.deviceAddress = transforms.address;
        planned.ranges[i].primitiveCount = tiles[i].count;
        planned.ranges[i].transformOffset = i * (uint32_t)sizeof *places;
    }
    planned.info.geometryCount = count;
    planned.info.pGeometries = geometries;
    planned.info.dstAccelerationStructure = accel_struct->handle;
    planned.info.scratchData.deviceAddress = buffer_create("scratch", sizes.buildScratchSize, 0).address;
    record_builds(commands(), 1, &planned);
    submit();
    return accel_struct;
}

/* Every other ray passes between the triangles. */
static void expect_tiles(const AccelStruct *accel_struct, uint32_t tile_count)
{
    Ray *rays = allocate(RAY_COUNT, sizeof *rays);
    uint32_t *targets = allocate(RAY_COUNT, sizeof *targets);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        targets[i] = i ? random_below(TILE_TRIANGLES - 1) : TILE_TRIANGLES - 1;
        const Vec middle = plus(place_of(tile_count - 1 - ((i / 2) % tile_count)), cell_of(targets[i]));
        rays[i] = ray(vec(middle.x + ((i % 2) ? 0.5f : 0), middle.y, 0), vec(0, 0, 1));
    }
    const Result *results = trace(accel_struct, RAY_COUNT, rays);
    for (uint32_t i = 0; i < RAY_COUNT; i += 2) {
        const uint32_t tile = tile_count - 1 - ((i / 2) % tile_count);
        const Hit *hit = &results[i].committed;
        REQUIRE(results[i].candidate_count == 1 && hit->geometry == tile && hit->primitive == targets[i] &&
                    fabsf(hit->t - place_of(tile).z) < 1e-4f,
                "triangle %u of tile %u was not hit", targets[i], tile);
        assert_int_equal(results[i + 1].candidate_count, 0);
    }
}

/* Returns the compacted size. */
static VkDeviceSize check_tiles(uint32_t tile_count)
{
    const AccelStruct *accel_struct = build_tiles(tile_count, 2);
    expect_tiles(accel_struct, tile_count);
    const AccelStruct *copy = compacted(accel_struct);
    buffer_poison(accel_struct->storage);
    expect_tiles(copy, tile_count);

    const Buffer data = buffer_create(
        "serialized data", property(copy, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR), 0);
    record_serialize(commands(), copy, data);
    submit();
    record_deserialize(commands(), data, accel_struct);
    submit();
    expect_tiles(accel_struct, tile_count);
    return copy->storage.size;
}

TEST(four_tiles)
{
    check_tiles(4);
}

static void skip_unless_on_a_large_gpu(void)
{
    skip_unless(device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
                    device_memory() > ((VkDeviceSize)10 << 30),
                "it needs a GPU with more than 10 GiB");
}

TEST(more_than_four_gibibytes)
{
    skip_unless_on_a_large_gpu();
    assert_true(check_tiles(66 * 66) > ((VkDeviceSize)4 << 30));
}

TEST(max_primitive_count)
{
    skip_unless_on_a_large_gpu();
    const uint32_t count = (1u << 29) / TILE_TRIANGLES;
    expect_tiles(build_tiles(count, 0), count);
}

static void check_grid_of_instances(uint32_t count)
{
    const uint32_t side = 4096;
    const Geometry triangle = triangles(1), grid = instances(count);
    set_flat_triangle(triangle, 0, vec(0, 0, 1), 0.25f);
    const AccelStruct *blas = built(triangle, 0);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i / side;
        grid.instances[i] = instance_of(blas, translation(vec((float)(i % side), (float)row, 0)));
        grid.instances[i].custom_index = count - i;
    }
    Ray *rays = allocate(RAY_COUNT, sizeof *rays);
    uint32_t *targets = allocate(RAY_COUNT, sizeof *targets);
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        targets[i] = i ? random_below(count) : count - 1;
        rays[i] = ray(transformed(&grid.instances[targets[i]].transform, vec(0, 0, 0)), vec(0, 0, 1));
    }
    const Result *results = trace(built(grid, 0), RAY_COUNT, rays);
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        REQUIRE(results[i].candidate_count == 1 && results[i].committed.instance == targets[i] &&
                    results[i].committed.custom_index == count - targets[i],
                "instance %u was not hit", targets[i]);
}

TEST(two_rows_of_instances)
{
    check_grid_of_instances(5000);
}

TEST(max_instance_count)
{
    skip_unless_on_a_large_gpu();
    check_grid_of_instances((1u << 24) - 1);
}

/* All share one description, and only the first and the last have a triangle. */
static void check_geometries(uint32_t count)
{
    const Geometry geometry = stacked_triangles(2);
    AccelStruct *accel_struct = describe(0, 1, &geometry);
    Build planned = plan_inputs(accel_struct);
    const VkAccelerationStructureGeometryKHR **pointers = allocate(count, sizeof *pointers);
    for (uint32_t i = 0; i < count; i++)
        pointers[i] = planned.info.pGeometries;
    planned.info.geometryCount = count;
    planned.info.pGeometries = NULL;
    planned.info.ppGeometries = pointers;
    planned.counts = allocate(count, sizeof *planned.counts);
    planned.ranges = allocate(count, sizeof *planned.ranges);
    planned.counts[0] = planned.ranges[0].primitiveCount = 1;
    planned.counts[count - 1] = planned.ranges[count - 1].primitiveCount = 1;
    planned.ranges[count - 1].firstVertex = 3;

    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device.GetAccelerationStructureBuildSizesKHR(device.handle,
                                                 VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                 &planned.info, planned.counts, &sizes);
    create(accel_struct, sizes.accelerationStructureSize);
    planned.info.dstAccelerationStructure = accel_struct->handle;
    planned.info.scratchData.deviceAddress = buffer_create("scratch", sizes.buildScratchSize, 0).address;
    record_builds(commands(), 1, &planned);
    submit();
    assert_int_equal(expect_hit(accel_struct, ray(vec(0, 0, 0), vec(0, 0, 1)), 0, 1).geometry, 0);
    assert_int_equal(expect_hit(accel_struct, ray(vec(0, 0, 3), vec(0, 0, -1)), 0, 1).geometry, count - 1);
}

TEST(seventy_thousand_geometries)
{
    check_geometries(70000);
}

TEST(max_geometry_count)
{
    skip_unless_on_a_large_gpu();
    check_geometries((1u << 24) - 1);
}
