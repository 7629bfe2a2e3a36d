/* Cloning, compaction and serialization. */
#include <string.h>

#include "support/expect.h"
#include "support/stored.h"

static void expect_copies(Structure *original)
{
    const Structure *copies[] = {cloned(original), compacted(original),
                                 deserialized(serialized(original), original)};
    buffer_spoil(original->storage);
    for (uint32_t i = 0; i < COUNT(copies); i++) {
        context("copy %u", i);
        expect_scene(copies[i]);
    }
}

TEST_EACH_FLAG(copies_of_triangles_outlive_the_original)
{
    expect_copies(built(terrain(1500), ALLOW_COMPACTION));
}

TEST(copies_of_boxes_and_instances_outlive_the_original)
{
    expect_copies(built(scattered_boxes(300), ALLOW_COMPACTION));
    expect_copies(built(scattered_instances(1300, built(terrain(2), 0)), ALLOW_COMPACTION));
}

TEST(compaction_gives_back_the_room_of_what_is_inactive)
{
    skip_unless_layered();
    const Geometry geometry = scattered_triangles(2000);
    for (uint32_t i = 100; i < geometry.count; i++)
        deactivate(geometry, i);
    const Structure *original = built(geometry, ALLOW_COMPACTION), *small = compacted(original);
    assert_true(small->storage.size < original->storage.size / 4);
    assert_int_equal(compacted(small)->storage.size, small->storage.size);
    expect_scene(cloned(small));
}

TEST(a_chain_of_copies_in_one_command_buffer)
{
    const Geometry geometry = terrain(1500);
    Structure *original = describe(0, 1, &geometry);
    const Build planned = plan_build(original);
    const Structure *clone = twin_of(original, original->storage.size),
                    *last = twin_of(original, original->storage.size);
    const Buffer data = buffer_dirty("serialized data", 2 * original->storage.size, 0);
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;

    record_builds(commands(), 1, &planned);
    structure_barrier(commands());
    record_copy(commands(), original, clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    structure_barrier(commands());
    record_serialize(commands(), clone, data);
    barrier(commands(), stage, VK_ACCESS_TRANSFER_WRITE_BIT, stage, VK_ACCESS_TRANSFER_READ_BIT);
    record_deserialize(commands(), data, last);
    submit();
    expect_scene(last);
}

TEST(the_header_is_the_specifications)
{
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    vkGetPhysicalDeviceProperties2(
        device.physical, &(VkPhysicalDeviceProperties2){
                             .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &ids});
    const Structure *bottom = built(terrain(30), 0);
    const Serialized *data = serialized(bottom);
    assert_memory_equal(data->driver_uuid, ids.driverUUID, VK_UUID_SIZE);
    assert_in_range(data->deserialized_size, 1, bottom->storage.size);
    assert_int_equal(data->handle_count, 0);

    data = serialized(built(scattered_instances(5, bottom), 0));
    assert_int_equal(data->handle_count, 5);
    for (uint32_t i = 0; i < 5; i++)
        assert_int_equal(data->handles[i], bottom->address);
}

static void check_relocation(uint32_t instance_count, bool top_first)
{
    Structure *old[] = {built(terrain(30), 0), built(scattered_boxes(7), 0)}, *fresh[COUNT(old)];
    const Geometry geometry = scattered_instances(instance_count, NULL);
    for (uint32_t i = 0; i < instance_count; i++)
        geometry.instances[i].of = i % 3 < 2 ? old[i % 3] : NULL;
    const Structure *old_top = built(geometry, ALLOW_UPDATE);

    Serialized *top_data = serialized(old_top);
    Buffer data[COUNT(old)];
    for (uint32_t i = 0; i < COUNT(old); i++) {
        const Serialized *bottom_data = serialized(old[i]);
        data[i] = buffer_holding("serialized data", bottom_data, bottom_data->size, 0);
        fresh[i] = twin_of(old[i], bottom_data->deserialized_size);
        buffer_spoil(old[i]->storage);
        for (uint32_t n = 0; n < top_data->handle_count; n++)
            if (top_data->handles[n] == old[i]->address)
                top_data->handles[n] = fresh[i]->address;
    }

    Structure *top = top_first ? deserialized(top_data, old_top) : NULL;
    for (uint32_t i = 0; i < COUNT(old); i++)
        record_deserialize(commands(), data[i], fresh[i]);
    submit();
    top = top ? top : deserialized(top_data, old_top);
    expect_scene(top);

    /* What is serialized next has the new addresses. */
    assert_memory_equal(serialized(top)->handles, top_data->handles,
                        top_data->handle_count * sizeof(VkDeviceAddress));
}

TEST(a_top_level_is_relocated_after_its_bottom_levels)
{
    check_relocation(20, false);
}

TEST(a_top_level_is_relocated_before_its_bottom_levels)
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
    const Structure *original = built(terrain(50), 0);
    Serialized *data = serialized(original);
    memset(data->driver_uuid, 0x77, VK_UUID_SIZE);
    assert_true(is_compatible(data));
    expect_scene(deserialized(data, original));
}

static void expect_refused(const char *fault, const Serialized *data, size_t size, const Structure *original,
                           VkDeviceSize room)
{
    context("%s", fault);
    const Structure *structure = twin_of(original, room);
    record_deserialize(commands(), buffer_holding("serialized data", data, size, 0), structure);
    submit();
    expect_empty(structure);
}

TEST(damaged_data_gives_an_empty_structure)
{
    skip_unless_layered();
    const Structure *bottom = built(terrain(200), 0);
    const Structure *originals[] = {bottom, top_of(bottom), built(scattered_instances(30, bottom), 0)};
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
            {"place of the plain tree", body + offsetof(CoppiceHeader, plain_block)},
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
            expect_refused(fields[n].name, (Serialized *)bad, good->size, originals[i],
                           good->deserialized_size);
        }
    }
    const Serialized *good = serialized(bottom);
    expect_refused("too little room", good, good->size, bottom, good->deserialized_size - 1);
}

static size_t body_offset(const Serialized *data)
{
    return sizeof *data + data->handle_count * sizeof *data->handles;
}

/* Loads `count` copies of the data, each spoilt in its own way. The header says whether one is empty, so
 * that no damaged tree is ever traced. */
static void expect_each_refused(const Structure *original, uint32_t count,
                                void (*spoil)(uint8_t *body, size_t size, uint32_t index))
{
    const Serialized *good = serialized(original);
    const Structure **loaded = allocate(count, sizeof(const Structure *));
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *bad = duplicate(good, good->size);
        spoil(bad + body_offset(good), good->deserialized_size, i);
        REQUIRE(stored_fault(bad, good->size), "the host's reader accepts damage %u", i);
        loaded[i] = twin_of(original, good->deserialized_size);
        record_deserialize(commands(), buffer_holding("serialized data", bad, good->size, 0), loaded[i]);
    }
    submit();
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(header_of(loaded[i]).leaf_count == 0, "the device loaded damage %u", i);
    expect_empty(loaded[count - 1]);
}

/* Each bit of the two words that tell of the checksum, and then bits all through the structure. */
static void flip_a_bit(uint8_t *body, size_t size, uint32_t index)
{
    const size_t word = index < 32   ? offsetof(CoppiceHeader, build_flags)
                        : index < 64 ? sizeof(CoppiceHeader) + offsetof(CoppiceNode, parent)
                                     : size - 4 - (size_t)(index - 64) * 4 * (size / 4 / 64 | 1) % size;
    body[word + index % 32 / 8] ^= (uint8_t)(1u << (index % 8));
}

TEST_EACH_FLAG(one_flipped_bit_gives_an_empty_structure)
{
    skip_unless_layered();
    const Structure *bottom = built(terrain(400), 0);
    expect_each_refused(bottom, 128, flip_a_bit);
    expect_each_refused(built(scattered_instances(9, bottom), 0), 128, flip_a_bit);
}

static void spoil_a_stretch(uint8_t *body, size_t size, uint32_t index)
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

TEST(a_blank_half_an_erased_root_swapped_leaves_or_two_flipped_signs_give_an_empty_structure)
{
    skip_unless_layered();
    expect_each_refused(built(scattered_boxes(2000), 0), 4, spoil_a_stretch);
}

/* A reader that knows of no checksum demands this header, whatever its build flags are. */
TEST(the_checksum_stays_out_of_the_reserved_words_and_out_of_what_is_loaded)
{
    skip_unless_layered();
    const Structure *original = built(terrain(50), ALLOW_UPDATE);
    const Serialized *data = serialized(original);
    CoppiceHeader stored, expected = header_of(original);
    memcpy(&stored, (const uint8_t *)data + body_offset(data), sizeof stored);
    expected.build_flags = stored.build_flags;
    memset(expected.reserved, 0, sizeof expected.reserved);
    assert_memory_equal(&stored, &expected, sizeof stored);

    Structure *loaded = deserialized(data, original);
    assert_int_equal(header_of(loaded).build_flags, original->flags);
    assert_memory_equal(serialized(loaded), data, data->size);
}
