/* Every way to create an acceleration structure, and the sizes to create it with. */
#include "support/expect.h"
#include "support/replay.h"

#define STORAGE_USAGE VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR
#define ADDRESS_USAGE (STORAGE_USAGE | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)

enum {
    CAPACITY = 1 << 16,
    BUFFER_SIZE = CAPACITY + 2 * GUARD_SIZE
};

TEST(a_blas_and_a_tlas_created_as_generic)
{
    AccelStruct *blas = describe(ALLOW_COMPACTION, 1, (Geometry[]){terrain(40)});
    blas->generic = true;
    AccelStruct *tlas =
        describe(ALLOW_UPDATE, 1, (Geometry[]){scattered_instances(6, compacted(build(blas)))});
    tlas->generic = true;
    expect_scene(updated_copy(build(tlas)));
}

static AccelStruct *unbuilt_tlas(void)
{
    return describe(0, 1, (Geometry[]){scattered_instances(6, built(terrain(20), 0))});
}

TEST(a_tlas_in_a_buffer_without_an_address)
{
    AccelStruct *tlas = unbuilt_tlas();
    VkBuffer buffer = buffer_unbound(BUFFER_SIZE, STORAGE_USAGE, 0, NULL);
    buffer_bind(buffer, 0, NULL);
    create_in(tlas, buffer_guard("structure", buffer, GUARD_SIZE, CAPACITY));
    expect_scene(build(tlas));
}

TEST(created_before_its_buffer_has_memory)
{
    AccelStruct *tlas = unbuilt_tlas();
    VkBuffer buffer = buffer_unbound(BUFFER_SIZE, ADDRESS_USAGE, 0, NULL);
    create_in(tlas, (Buffer){buffer, GUARD_SIZE, CAPACITY, 0});
    buffer_bind(buffer, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, NULL);
    buffer_guard("structure", buffer, GUARD_SIZE, CAPACITY);
    expect_scene(build(tlas));
}

TEST(addresses_are_aligned_and_as_far_apart_as_offsets)
{
    AccelStruct *accel_structs[2];
    for (uint32_t i = 0; i < 2; i++) {
        accel_structs[i] = describe(0, 0, NULL);
        accel_structs[i]->generic = true;
        create(accel_structs[i], 1000);
        assert_int_equal(accel_structs[i]->address % 256, 0);
    }
    assert_int_equal(accel_structs[1]->address - accel_structs[0]->address,
                     accel_structs[1]->storage.offset - accel_structs[0]->storage.offset);
}

typedef struct Capture {
    OpaqueAddresses addresses;
    VkDeviceAddress accel_struct;
} Capture;

/* Makes a BLAS at the captured addresses, or anywhere if they are zero, and captures them. */
static Capture replay(Capture capture)
{
    const Buffer buffer = replayable_buffer(BUFFER_SIZE, &capture.addresses);
    AccelStruct *blas = describe(0, 1, (Geometry[]){terrain(20)});
    blas->create_flags = VK_ACCELERATION_STRUCTURE_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT_KHR;
    blas->address = capture.accel_struct;
    Buffer storage = buffer_guard("structure", buffer.handle, GUARD_SIZE, CAPACITY);
    storage.address = buffer.address + storage.offset;
    create_in(blas, storage);
    expect_scene(build(blas));
    return (Capture){capture.addresses, blas->address};
}

TEST(capture_and_replay_keep_the_address)
{
    skip_unless(device.accel_struct_features.accelerationStructureCaptureReplay,
                "the driver can't replay buffer addresses");
    const Capture captured = replay((Capture){0});
    reset_test_state();
    assert_int_equal(replay(captured).accel_struct, captured.accel_struct);
}

/* A size query reads no primitives, so they need not exist. */
static VkAccelerationStructureBuildSizesInfoKHR sizes_for(Geometry geometry, uint32_t count, uint32_t flags)
{
    geometry.count = count;
    return sizes_of(describe(flags, 1, &geometry));
}

TEST_EACH_FLAG(sizes_never_shrink_as_counts_grow)
{
    const Geometry kinds[] = {triangles(0), mesh(0, 0), aabbs(0), instances(0)};
    for (uint32_t kind = 0; kind < COUNT(kinds); kind++) {
        const uint64_t limit =
            kinds[kind].instances ? device.limits.maxInstanceCount : device.limits.maxPrimitiveCount;
        VkAccelerationStructureBuildSizesInfoKHR last = {0};
        for (uint32_t count = 0; count <= limit && count < (1u << 29);
             count += count < 2100 ? 1 : count / 8) {
            const VkAccelerationStructureBuildSizesInfoKHR sizes = sizes_for(kinds[kind], count, 0);
            REQUIRE(sizes.accelerationStructureSize >= last.accelerationStructureSize &&
                        sizes.buildScratchSize >= last.buildScratchSize &&
                        sizes.updateScratchSize >= last.updateScratchSize,
                    "kind %u shrinks at %u", kind, count);
            last = sizes;
        }
    }
}

static VkDeviceSize total_size(VkAccelerationStructureBuildSizesInfoKHR sizes)
{
    return sizes.accelerationStructureSize + sizes.buildScratchSize;
}

TEST(a_fast_build_takes_117_bytes_a_triangle_at_most)
{
    skip_unless_layered();
    for (uint32_t count = 10000; count <= 10000000; count *= 10)
        assert_in_range(total_size(sizes_for(mesh(0, 0), count, FAST_BUILD)), 1, 117ull * count);
}

TEST(low_memory_is_smaller)
{
    skip_unless_layered();
    const VkAccelerationStructureBuildSizesInfoKHR usual = sizes_for(mesh(0, 0), 100000, 0),
                                                   low = sizes_for(mesh(0, 0), 100000, LOW_MEMORY);
    assert_true(low.accelerationStructureSize < usual.accelerationStructureSize);
    assert_true(total_size(low) < total_size(usual));

    const Geometry geometry = terrain(5000);
    assert_true(compacted(built(geometry, ALLOW_COMPACTION | LOW_MEMORY))->storage.size <
                compacted(built(geometry, ALLOW_COMPACTION))->storage.size);
}
