/* Queries of an acceleration structure's properties. */
#include <string.h>

#include "support/expect.h"

#define COMPACTED_SIZE VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR

enum {
    QUERY_COUNT = 5,
    FIRST_WRITTEN = 1,
    WRITTEN_COUNT = 3,
    STRIDE = 24,
    RESULTS_SIZE = QUERY_COUNT * STRIDE,
    UNTOUCHED = 0xA5,
};

typedef struct Queries {
    VkQueryPool pool;
    VkQueryType type;
    VkAccelerationStructureKHR handles[WRITTEN_COUNT];
    /* Zero for a query that is not available. */
    uint64_t expected[QUERY_COUNT];
} Queries;

/* The commands that write the middle three are recorded, but not submitted. */
static Queries record_queries(VkQueryType type)
{
    Queries queries = {.pool = query_pool(type, QUERY_COUNT), .type = type};
    for (uint32_t i = 0; i < WRITTEN_COUNT; i++) {
        const AccelStruct *accel_struct = built(terrain(10 + 100 * i), ALLOW_COMPACTION);
        queries.handles[i] = accel_struct->handle;
        queries.expected[FIRST_WRITTEN + i] = property(accel_struct, type);
        assert_true(queries.expected[FIRST_WRITTEN + i] > queries.expected[i]);
    }
    vkCmdResetQueryPool(commands(), queries.pool, 0, QUERY_COUNT);
    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), WRITTEN_COUNT, queries.handles, type,
                                                       queries.pool, FIRST_WRITTEN);
    return queries;
}

static uint8_t *untouched_results(void)
{
    return memset(allocate(1, RESULTS_SIZE), UNTOUCHED, RESULTS_SIZE);
}

static void expect_results_of(const Queries *queries, uint32_t first, uint32_t count,
                              VkQueryResultFlags flags, const uint8_t *results)
{
    context("flags %#x", flags);
    const size_t width = (flags & VK_QUERY_RESULT_64_BIT) ? 8 : 4;
    uint8_t *expected = untouched_results();
    for (size_t i = 0; i < count; i++) {
        const uint64_t value = queries->expected[first + i], available = value != 0;
        if (available)
            memcpy(expected + i * STRIDE, &value, width);
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            memcpy(expected + i * STRIDE + width, &available, width);
    }
    for (size_t i = 0; i < RESULTS_SIZE; i++)
        REQUIRE(results[i] == expected[i], "byte %zu is %#x, not %#x", i, results[i], expected[i]);
}

static void expect_on_host(const Queries *queries, uint32_t first, uint32_t count, VkQueryResultFlags flags,
                           VkResult status)
{
    uint8_t *results = untouched_results();
    assert_int_equal(vkGetQueryPoolResults(device.handle, queries->pool, first, count, RESULTS_SIZE, results,
                                           STRIDE, flags),
                     status);
    expect_results_of(queries, first, count, flags, results);
}

static void expect_on_device(const Queries *queries, uint32_t first, uint32_t count, VkQueryResultFlags flags)
{
    const Buffer results = buffer_with_data("query results", untouched_results(), RESULTS_SIZE,
                                            (flags & VK_QUERY_RESULT_64_BIT) ? 8 : 4);
    vkCmdCopyQueryPoolResults(commands(), queries->pool, first, count, results.handle, results.offset, STRIDE,
                              flags);
    expect_results_of(queries, first, count, flags, buffer_read(results));
}

static const VkQueryResultFlags result_flags[] = {
    0, VK_QUERY_RESULT_64_BIT, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT,
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT};

TEST(results_on_the_host_with_each_flag)
{
    const Queries queries = record_queries(COMPACTED_SIZE);
    submit();
    for (uint32_t i = 0; i < COUNT(result_flags); i++) {
        expect_on_host(&queries, FIRST_WRITTEN, WRITTEN_COUNT, result_flags[i] | VK_QUERY_RESULT_WAIT_BIT,
                       VK_SUCCESS);
        expect_on_host(&queries, 0, QUERY_COUNT, result_flags[i], VK_NOT_READY);
    }
}

TEST(results_copied_on_the_device_with_each_flag)
{
    const Queries queries = record_queries(VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR);
    for (uint32_t i = 0; i < COUNT(result_flags); i++) {
        expect_on_device(&queries, FIRST_WRITTEN, WRITTEN_COUNT, result_flags[i] | VK_QUERY_RESULT_WAIT_BIT);
        expect_on_device(&queries, FIRST_WRITTEN + 1, 2, result_flags[i]);
    }
}

TEST(hundreds_of_queries_are_written_and_copied_with_no_barrier_between)
{
    enum {
        MANY = 601
    };
    const AccelStruct *accel_structs[] = {built(terrain(10), ALLOW_COMPACTION),
                                          built(terrain(100), ALLOW_COMPACTION),
                                          built(terrain(200), ALLOW_COMPACTION)};
    uint64_t sizes[COUNT(accel_structs)];
    for (uint32_t i = 0; i < COUNT(accel_structs); i++)
        sizes[i] = property(accel_structs[i], COMPACTED_SIZE);
    VkAccelerationStructureKHR handles[MANY];
    for (uint32_t i = 0; i < MANY; i++)
        handles[i] = accel_structs[i % COUNT(accel_structs)]->handle;

    VkQueryPool pool = query_pool(COMPACTED_SIZE, MANY);
    const Buffer results = buffer_create("query results", sizeof(uint32_t[MANY][2]), 4);
    vkCmdResetQueryPool(commands(), pool, 0, MANY);
    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), MANY, handles, COMPACTED_SIZE, pool, 0);
    vkCmdCopyQueryPoolResults(commands(), pool, 0, MANY, results.handle, results.offset, sizeof(uint32_t[2]),
                              VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    vkCmdResetQueryPool(commands(), pool, 0, MANY);
    const uint32_t *result = buffer_read(results);
    for (uint32_t i = 0; i < MANY; i++, result += 2)
        REQUIRE(result[0] == sizes[i % COUNT(sizes)] && result[1], "query %u gave %u and %u", i, result[0],
                result[1]);
}

TEST(a_reset_on_the_host_or_the_device_clears_its_range_alone)
{
    Queries queries = record_queries(COMPACTED_SIZE);
    vkCmdResetQueryPool(commands(), queries.pool, 1, 1);
    submit();
    queries.expected[1] = 0;
    expect_on_host(&queries, 0, QUERY_COUNT, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT, VK_NOT_READY);

    vkResetQueryPool(device.handle, queries.pool, 3, 2);
    const uint64_t last = queries.expected[3];
    queries.expected[3] = 0;
    expect_on_host(&queries, 0, QUERY_COUNT, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT, VK_NOT_READY);

    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), 1, &queries.handles[2], queries.type,
                                                       queries.pool, 4);
    submit();
    queries.expected[4] = last;
    expect_on_host(&queries, 0, QUERY_COUNT, VK_QUERY_RESULT_WITH_AVAILABILITY_BIT, VK_NOT_READY);
}

TEST(wait_blocks_until_the_queue_has_written)
{
    const Geometry geometry = terrain(5000);
    AccelStruct *accel_struct = describe(ALLOW_COMPACTION, 1, &geometry);
    const Build planned = plan_build(accel_struct);
    VkQueryPool pool = query_pool(COMPACTED_SIZE, 1);
    vkResetQueryPool(device.handle, pool, 0, 1);
    submit();

    VkCommandBuffer slow = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_builds(slow, 1, &planned);
    accel_struct_barrier(slow);
    device.CmdWriteAccelerationStructuresPropertiesKHR(slow, 1, &accel_struct->handle, COMPACTED_SIZE, pool,
                                                       0);
    CHECK(vkEndCommandBuffer(slow));
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &slow};
    CHECK(vkQueueSubmit(device.queue, 1, &info, VK_NULL_HANDLE));
    uint32_t size = 0;
    const VkResult status = vkGetQueryPoolResults(device.handle, pool, 0, 1, sizeof size, &size, sizeof size,
                                                  VK_QUERY_RESULT_WAIT_BIT);
    submit();
    CHECK(status);
    assert_int_equal(size, property(accel_struct, COMPACTED_SIZE));
}

TEST(the_two_properties_of_maintenance1)
{
    skip_unless(device.layered || device.has_maintenance1, "the driver lacks the extension");
    const VkQueryType size = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SIZE_KHR;
    const VkQueryType pointers = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_BOTTOM_LEVEL_POINTERS_KHR;
    const AccelStruct *blas = built(terrain(100), ALLOW_COMPACTION),
                      *tlas = built(scattered_instances(9, blas), 0);

    assert_in_range(property(blas, size), property(blas, COMPACTED_SIZE), blas->storage.size);
    assert_int_equal(property(compacted(blas), size), property(blas, COMPACTED_SIZE));
    assert_int_equal(property(blas, pointers), 0);
    assert_int_equal(property(tlas, pointers), serialized(tlas)->handle_count);
}
