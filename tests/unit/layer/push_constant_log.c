#include "unit.h"

#include "layer/commands/push_constant_log.h"

#include <string.h>

enum {
    STAGES = 3,
    WORDS = 8,
};

typedef uint32_t Constants[STAGES][WORDS];

/* The command buffer is the constants themselves. */
static void apply(VkCommandBuffer handle, const PushConstantUpdate *update, const void *values)
{
    for (int stage = 0; stage < STAGES; stage++)
        if (update->driver_stages >> stage & 1)
            memcpy((char *)(*(Constants *)handle)[stage] + update->range.offset, values, update->range.size);
}

static void a_replay_restores_any_series_of_pushes_from_a_short_log(void **state)
{
    (void)state;
    const VkAllocationCallbacks allocator = {0};
    PushConstantLog log = {0};
    Constants pushed = {0};
    uint32_t random = 1;
    for (uint32_t i = 1; i < 10000; i++) {
        if (i % 3) /* else the range repeats */
            random = random * 1664525 + 1013904223;
        uint32_t first = (random >> 8) % WORDS;
        const VkPushConstantRange range = {1 + (random >> 24) % 7, 4 * first,
                                           4 + 4 * ((random >> 16) % (WORDS - first))};
        const uint32_t values[WORDS] = {i, ~i, i + 2, i + 3, i + 4, i + 5, i + 6, i + 7};
        const PushConstantUpdate update = {.range = range, .driver_stages = range.stageFlags};
        apply((VkCommandBuffer)&pushed, &update, values);
        const bool overwritten =
            push_constant_log_overwrite(&log, VK_NULL_HANDLE, range, (const char *)values);
        assert_true(overwritten || i % 3);
        assert_true(overwritten || push_constant_log_add(&log, &allocator, &update, values));

        Constants replayed = {0};
        push_constant_log_replay(&log, apply, (VkCommandBuffer)&replayed);
        assert_memory_equal(replayed, pushed, sizeof pushed);
        assert_in_range(log.updates.size, 1, 8192);
    }
    byte_buffer_free(&log.updates, &allocator);
}

static void flattening_gives_the_latest_of_each_byte_for_some_stages_and_stays_in_bounds(void **state)
{
    (void)state;
    const VkAllocationCallbacks allocator = {0};
    static const VkPushConstantRange ranges[] = {{1, 0, 8}, {2, 4, 8}, {1, 16, 8}, {4, 0, 8}};
    PushConstantLog log = {0};
    for (uint32_t i = 0; i < COUNT_OF(ranges); i++)
        assert_true(push_constant_log_add(&log, &allocator, &(PushConstantUpdate){.range = ranges[i]},
                                          (uint32_t[]){10 * i + 1, 10 * i + 2}));
    uint32_t words[] = {9, 9, 9, 9, 9, 9};
    push_constant_log_flatten(&log, 1 | 2, words, 5 * sizeof *words);
    static const uint32_t expected[] = {1, 11, 12, 0, 0, 9};
    assert_memory_equal(words, expected, sizeof words);
    byte_buffer_free(&log.updates, &allocator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_restores_any_series_of_pushes_from_a_short_log),
        cmocka_unit_test(flattening_gives_the_latest_of_each_byte_for_some_stages_and_stays_in_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
