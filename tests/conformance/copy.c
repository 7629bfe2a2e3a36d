/* Cloning, compaction and serialization. */
#include <string.h>

#include "support/expect.h"
#include "support/stored.h"

static void expect_copies(AccelStruct *original)
{
    const AccelStruct *copies[] = {cloned(original), compacted(original),
                                   deserialized(serialized(original), original)};
    buffer_poison(original->storage);
    for (uint32_t i = 0; i < COUNT(copies); i++) {
        context("copy %u", i);
        expect_scene(copies[i]);
    }
}

TEST_EACH_FLAG(copies_of_triangles_outlive_the_original)
{
    expect_copies(built(terrain(1500), ALLOW_COMPACTION));
}

TEST(copies_of_aabbs_and_instances_outlive_the_original)
{
    expect_copies(built(scattered_aabbs(300), ALLOW_COMPACTION));
    expect_copies(built(scattered_instances(1300, built(terrain(2), 0)), ALLOW_COMPACTION));
}

TEST(compaction_drops_inactive_primitives)
{
    skip_unless_layered();
    const Geometry geometry = scattered_triangles(2000);
    for (uint32_t i = 100; i < geometry.count; i++)
        deactivate(geometry, i);
    const AccelStruct *original = built(geometry, ALLOW_COMPACTION), *small = compacted(original);
    assert_true(small->storage.size < original->storage.size / 4);
    assert_int_equal(compacted(small)->storage.size, small->storage.size);
    expect_scene(cloned(small));
}

TEST(a_chain_of_copies_in_one_command_buffer)
{
    const Geometry geometry = terrain(1500);
    AccelStruct *original = describe(0, 1, &geometry);
    const Build planned = plan_build(original);
    const AccelStruct *clone = create_like(original, original->storage.size),
                      *last = create_like(original, original->storage.size);
    const Buffer data = buffer_create("serialized data", 2 * original->storage.size, 0);
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;

    record_builds(commands(), 1, &planned);
    accel_struct_barrier(commands());
    record_copy(commands(), original, clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    accel_struct_barrier(commands());
    record_serialize(commands(), clone, data);
    barrier(commands(), stage, VK_ACCESS_TRANSFER_WRITE_BIT, stage, VK_ACCESS_TRANSFER_READ_BIT);
    record_deserialize(commands(), data, last);
    submit();
    expect_scene(last);
}

TEST(the_serialized_header_follows_the_specification)
{
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    vkGetPhysicalDeviceProperties2(
        device.physical, &(VkPhysicalDeviceProperties2){
                             .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &ids});
    const AccelStruct *blas = built(terrain(30), 0);
    const Serialized *data = serialized(blas);
    assert_memory_equal(data->driver_uuid, ids.driverUUID, VK_UUID_SIZE);
    assert_in_range(data->deserialized_size, 1, blas->storage.size);
    assert_int_equal(data->handle_count, 0);

    data = serialized(built(scattered_instances(5, blas), 0));
    assert_int_equal(data->handle_count, 5);
    for (uint32_t i = 0; i < 5; i++)
        assert_int_equal(data->handles[i], blas->address);
}

static void check_relocation(uint32_t instance_count, bool tlas_first)
{
    AccelStruct *old[] = {built(terrain(30), 0), built(scattered_aabbs(7), 0)}, *relocated[COUNT(old)];
    const Geometry geometry = scattered_instances(instance_count, NULL);
    for (uint32_t i = 0; i < instance_count; i++)
        geometry.instances[i].blas = (i % 3) < 2 ? old[i % 3] : NULL;
    const AccelStruct *old_tlas = built(geometry, ALLOW_UPDATE);

    Serialized *tlas_data = serialized(old_tlas);
    Buffer data[COUNT(old)];
    for (uint32_t i = 0; i < COUNT(old); i++) {
        const Serialized *blas_data = serialized(old[i]);
        data[i] = buffer_with_data("serialized data", blas_data, blas_data->size, 0);
        relocated[i] = create_like(old[i], blas_data->deserialized_size);
        buffer_poison(old[i]->storage);
        for (uint32_t n = 0; n < tlas_data->handle_count; n++)
            if (tlas_data->handles[n] == old[i]->address)
                tlas_data->handles[n] = relocated[i]->address;
    }

    AccelStruct *tlas = tlas_first ? deserialized(tlas_data, old_tlas) : NULL;
    for (uint32_t i = 0; i < COUNT(old); i++)
        record_deserialize(commands(), data[i], relocated[i]);
    submit();
    tlas = tlas ? tlas : deserialized(tlas_data, old_tlas);
    expect_scene(tlas);

    /* What is serialized next has the new addresses. */
    assert_memory_equal(serialized(tlas)->handles, tlas_data->handles,
                        tlas_data->handle_count * sizeof(VkDeviceAddress));
}

TEST(a_tlas_is_relocated_after_its_blases)
{
    check_relocation(20, false);
}

TEST(a_tlas_is_relocated_before_its_blases)
{
    check_relocation(21, true);
    check_relocation(1100, true);
}

TEST(the_second_uuid_decides_compatibility)
{
    Serialized *data = serialized(built(terrain(2), 0));
    assert_true(is_compatible(data));
    data->compatibility_uuid[VK_UUID_SIZE - 1] ^= 1;
    assert_false(is_compatible(data));
}

TEST(data_from_another_driver_loads)
{
    skip_unless_layered();
    const AccelStruct *original = built(terrain(50), 0);
    Serialized *data = serialized(original);
    memset(data->driver_uuid, 0x77, VK_UUID_SIZE);
    assert_true(is_compatible(data));
    expect_scene(deserialized(data, original));
}

static void expect_rejected(const char *problem, const Serialized *data, size_t size,
                            const AccelStruct *original, VkDeviceSize capacity)
{
    context("%s", problem);
    const AccelStruct *accel_struct = create_like(original, capacity);
    record_deserialize(commands(), buffer_with_data("serialized data", data, size, 0), accel_struct);
    submit();
    expect_empty(accel_struct);
}

TEST(a_corrupt_header_deserializes_as_empty)
{
    skip_unless_layered();
    const AccelStruct *blas = built(terrain(200), 0);
    const AccelStruct *originals[] = {blas, tlas_of(blas), built(scattered_instances(30, blas), 0)};
    for (uint32_t i = 0; i < COUNT(originals); i++) {
        const Serialized *good = serialized(originals[i]);
        const size_t body = sizeof *good + good->handle_count * sizeof *good->handles;
        const struct {
            const char *name;
            size_t offset;
        } fields[] = {
            {"magic", body},
            {"version", body + 4},
            {"count of nodes", body + offsetof(CoppiceHeader, node_count)},
            {"count of leaves", body + offsetof(CoppiceHeader, leaf_count)},
            {"place of the table", body + offsetof(CoppiceHeader, table_block)},
            {"count of blocks", body + offsetof(CoppiceHeader, block_count)},
            {"place of the plain TLAS", body + offsetof(CoppiceHeader, plain_block)},
            {"format's UUID", offsetof(Serialized, compatibility_uuid)},
            {"size", offsetof(Serialized, size)},
            {"high half of the size", offsetof(Serialized, size) + 4},
            {"deserialized size", offsetof(Serialized, deserialized_size)},
            {"count of handles", offsetof(Serialized, handle_count)},
            {"high byte of the count of handles", offsetof(Serialized, handle_count) + 3},
        };
        for (uint32_t n = 0; n < COUNT(fields); n++) {
            uint8_t *bad = duplicate(good, good->size);
            bad[fields[n].offset] ^= 0x40;
            expect_rejected(fields[n].name, (Serialized *)bad, good->size, originals[i],
                            good->deserialized_size);
        }
    }
    const Serialized *good = serialized(blas);
    expect_rejected("too small a destination", good, good->size, blas, good->deserialized_size - 1);
}

static size_t body_offset(const Serialized *data)
{
    return sizeof *data + data->handle_count * sizeof *data->handles;
}

/* Loads `count` copies of the data, each corrupted differently. The header says whether one is empty, so that
 * no damaged BVH is ever traced. */
static void expect_each_rejected(const AccelStruct *original, uint32_t count,
                                 void (*corrupt)(uint8_t *body, size_t size, uint32_t index))
{
    const Serialized *good = serialized(original);
    const AccelStruct **loaded = allocate(count, sizeof(const AccelStruct *));
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *bad = duplicate(good, good->size);
        corrupt(bad + body_offset(good), good->deserialized_size, i);
        REQUIRE(stored_error(bad, good->size), "the host's reader accepts corruption %u", i);
        loaded[i] = create_like(original, good->deserialized_size);
        record_deserialize(commands(), buffer_with_data("serialized data", bad, good->size, 0), loaded[i]);
    }
    submit();
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(header_of(loaded[i]).leaf_count == 0, "the device loaded corruption %u", i);
    expect_empty(loaded[count - 1]);
}

/* Each bit of the two words that hold the checksum and its tag, and then bits all through the acceleration
 * structure. */
static void flip_a_bit(uint8_t *body, size_t size, uint32_t index)
{
    const size_t word = index < 32   ? offsetof(CoppiceHeader, build_flags)
                        : index < 64 ? sizeof(CoppiceHeader) + offsetof(CoppiceNode, parent)
                                     : size - 4 - (((size_t)(index - 64) * 4 * ((size / 4 / 64) | 1)) % size);
    body[word + (index % 32) / 8] ^= (uint8_t)(1u << (index % 8));
}

TEST_EACH_FLAG(one_flipped_bit_deserializes_as_empty)
{
    skip_unless_layered();
    const AccelStruct *blas = built(terrain(400), 0);
    expect_each_rejected(blas, 128, flip_a_bit);
    expect_each_rejected(built(scattered_instances(9, blas), 0), 128, flip_a_bit);
}

static void corrupt_a_range(uint8_t *body, size_t size, uint32_t index)
{
    uint8_t *last = body + size - 2 * (size_t)COPPICE_BLOCK;
    if (index == 0) {
        memset(body + size / 2, 0, size / 2);
    } else if (index == 1) {
        memset(body + sizeof(CoppiceHeader), 0xff, sizeof(CoppiceNode));
    } else if (index == 2) {
        const uint8_t *leaf = duplicate(last, COPPICE_BLOCK);
        memcpy(last, last - COPPICE_BLOCK, COPPICE_BLOCK);
        memcpy(last - COPPICE_BLOCK, leaf, COPPICE_BLOCK);
    } else {
        last[3] ^= 0x80;
        last[19] ^= 0x80;
    }
}

TEST(a_zeroed_half_an_erased_root_swapped_leaves_or_two_flipped_signs_deserialize_as_empty)
{
    skip_unless_layered();
    expect_each_rejected(built(scattered_aabbs(2000), 0), 4, corrupt_a_range);
}

TEST(no_checksum_carries_over_to_the_next_submission)
{
    skip_unless_layered();
    const AccelStruct *original = built(terrain(400), 0);
    const Serialized *good = serialized(original);
    uint8_t *bad = duplicate(good, good->size);
    bad[good->size - 1] ^= 1;
    const Buffer input = buffer_with_data("serialized data", bad, good->size, 0),
                 output = buffer_create("serialized data", good->size, 0);
    const AccelStruct *loaded = create_like(original, good->deserialized_size);
    VkCommandBuffer recorded = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_serialize(recorded, original, output);
    record_deserialize(recorded, input, loaded);
    CHECK(vkEndCommandBuffer(recorded));

    submit_commands(recorded);
    assert_int_equal(header_of(loaded).leaf_count, 0);
    buffer_write(input, good);
    submit_commands(recorded);
    expect_scene(loaded);
    assert_memory_equal(buffer_read(output), good, good->size);
}

/* A reader that predates the checksum requires this header, whatever its build flags are. */
TEST(the_checksum_stays_out_of_the_reserved_words_and_out_of_what_is_loaded)
{
    skip_unless_layered();
    const AccelStruct *original = built(terrain(50), ALLOW_UPDATE);
    const Serialized *data = serialized(original);
    CoppiceHeader stored, expected = header_of(original);
    memcpy(&stored, (const uint8_t *)data + body_offset(data), sizeof stored);
    expected.build_flags = stored.build_flags;
    memset(expected.reserved, 0, sizeof expected.reserved);
    assert_memory_equal(&stored, &expected, sizeof stored);

    AccelStruct *loaded = deserialized(data, original);
    assert_int_equal(header_of(loaded).build_flags, original->flags);
    assert_memory_equal(serialized(loaded), data, data->size);
}
