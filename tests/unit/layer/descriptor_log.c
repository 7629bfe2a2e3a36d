/* Replays logs into a model of a bind point. */
#include "unit.h"

#include "layer/commands/descriptor_log.h"

#include <string.h>

enum {
    SETS = 4,
    BINDINGS = 2,
    ELEMENTS = 3,
    EMBEDDED = 99,
};

/* A bound set with an odd handle has one dynamic offset. Binding 0 of a pushed one has buffers, and binding 1
 * images. */
typedef struct Set {
    uint64_t handle, offset;
    uint64_t pushed[BINDINGS][ELEMENTS];
} Set;

/* NOLINTBEGIN(misc-unused-parameters): the mocks have Vulkan's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The command buffer is the array of sets. */
static void bind(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t first,
                 uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count, const uint32_t *offsets)
{
    assert_int_equal(point, VK_PIPELINE_BIND_POINT_COMPUTE);
    for (uint32_t i = 0; i < count; i++) {
        if (!sets[i])
            continue;
        const bool is_dynamic = (uint64_t)sets[i] % 2;
        assert_true(!is_dynamic || offset_count-- > 0);
        ((Set *)handle)[first + i] =
            (Set){.handle = (uint64_t)sets[i], .offset = is_dynamic ? *offsets++ : 0};
    }
    assert_int_equal(offset_count, 0);
}

static void push(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t index,
                 uint32_t count, const VkWriteDescriptorSet *write)
{
    assert_true(point == VK_PIPELINE_BIND_POINT_COMPUTE && count == 1);
    Set *set = (Set *)handle + index;
    set->handle = set->offset = 0;
    for (uint32_t i = 0; i < write->descriptorCount; i++)
        set->pushed[write->dstBinding][write->dstArrayElement + i] =
            write->descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                ? (uint64_t)write->pImageInfo[i].imageView
                : write->pBufferInfo[i].range;
}

static void set_offset(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout,
                       uint32_t index, uint32_t count, const uint32_t *buffer, const VkDeviceSize *offset)
{
    ((Set *)handle)[index] = (Set){.handle = *buffer, .offset = *offset};
}

static void embed(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t index)
{
    ((Set *)handle)[index] = (Set){.handle = EMBEDDED};
}

static void *no_memory(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    return NULL;
}

/* NOLINTEND(misc-unused-parameters) */

static const VkAllocationCallbacks allocator;
static const DeviceDispatch model = {.CmdBindDescriptorSets = bind,
                                     .CmdPushDescriptorSet = push,
                                     .CmdSetDescriptorBufferOffsets = set_offset,
                                     .CmdBindDescriptorBufferEmbeddedSamplers = embed};

static uint32_t random_below(uint32_t bound)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % bound;
}

static void bind_some_sets(Set *state, DescriptorLog *log)
{
    VkDescriptorSet sets[SETS];
    uint32_t offsets[SETS];
    SetBinding binding = {.first_set = random_below(SETS), .sets = sets, .offsets = offsets};
    binding.set_count = 1 + random_below(SETS - binding.first_set);
    for (uint32_t i = 0; i < binding.set_count; i++) {
        sets[i] = (VkDescriptorSet)(uintptr_t)random_below(8);
        if ((uint64_t)sets[i] % 2)
            offsets[binding.offset_count++] = random_below(1000);
    }
    bind((VkCommandBuffer)state, VK_PIPELINE_BIND_POINT_COMPUTE, VK_NULL_HANDLE, binding.first_set,
         binding.set_count, sets, binding.offset_count, offsets);
    const bool overwritten = binding.set_count == 1 && !binding.offset_count &&
                             descriptor_log_overwrite(log, VK_NULL_HANDLE, binding.first_set, sets[0]);
    assert_true(overwritten || descriptor_log_bind(log, &allocator, &binding));
}

static void push_some_descriptors(Set *state, DescriptorLog *log)
{
    VkDescriptorBufferInfo buffers[ELEMENTS];
    VkDescriptorImageInfo images[ELEMENTS];
    for (uint32_t i = 0; i < ELEMENTS; i++) {
        buffers[i] = (VkDescriptorBufferInfo){.range = random_below(1000)};
        images[i] = (VkDescriptorImageInfo){.imageView = (VkImageView)(uintptr_t)random_below(1000)};
    }
    const uint32_t set = random_below(SETS), binding = random_below(BINDINGS), first = random_below(ELEMENTS);
    const VkWriteDescriptorSet write = {
        .dstBinding = binding,
        .dstArrayElement = first,
        .descriptorCount = 1 + random_below(ELEMENTS - first),
        .descriptorType = binding ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        .pImageInfo = images,
        .pBufferInfo = buffers,
    };
    push((VkCommandBuffer)state, VK_PIPELINE_BIND_POINT_COMPUTE, VK_NULL_HANDLE, set, 1, &write);
    assert_true(descriptor_log_push(log, &allocator, VK_NULL_HANDLE, set, &write));
}

static void a_replay_restores_any_series_of_bindings_and_pushes_from_a_short_log(void **state)
{
    (void)state;
    DescriptorLog log = {0};
    Set direct[SETS] = {0};
    for (uint32_t i = 0; i < 10000; i++) {
        (random_below(i < 5000 ? 8 : 2) ? push_some_descriptors : bind_some_sets)(direct, &log);
        Set replayed[SETS] = {0};
        descriptor_log_replay(&log, &model, (VkCommandBuffer)replayed);
        assert_memory_equal(replayed, direct, sizeof direct);
        assert_in_range(log.records.size, 0, 8192);
    }
    byte_buffer_free(&log.records, &allocator);
}

static void expect_replay(const DescriptorLog *log, const Set expected[SETS])
{
    Set replayed[SETS] = {0};
    descriptor_log_replay(log, &model, (VkCommandBuffer)replayed);
    assert_memory_equal(replayed, expected, sizeof replayed);
}

static void descriptor_buffers_and_sets_invalidate_each_other(void **state)
{
    (void)state;
    DescriptorLog log = {0};
    const SetBinding binding = {
        .first_set = 3, 1, (VkDescriptorSet[]){(VkDescriptorSet)5}, 1, &(uint32_t){6}};
    assert_true(descriptor_log_bind(&log, &allocator, &binding));
    assert_true(descriptor_log_set_offset(&log, &allocator, VK_NULL_HANDLE, 0, NULL));
    descriptor_log_set_applied(&log, true);
    for (uint32_t set = 1; set < 3; set++)
        assert_true(
            descriptor_log_set_offset(&log, &allocator, VK_NULL_HANDLE, set, &(BufferOffset){set, 64}));
    expect_replay(&log, (Set[SETS]){[1] = {1, .offset = 64}, {2, .offset = 64}});
    descriptor_log_set_applied(&log, false);
    descriptor_log_unbind_buffers(&log, 2);
    expect_replay(&log, (Set[SETS]){{.handle = EMBEDDED}, {1, .offset = 64}});
    assert_true(descriptor_log_bind(&log, &allocator, &binding));
    descriptor_log_invalidate(&log, true);
    expect_replay(&log, (Set[SETS]){[3] = {5, .offset = 6}});
    descriptor_log_invalidate(&log, false);
    expect_replay(&log, (Set[SETS]){0});
    byte_buffer_free(&log.records, &allocator);
}

static void a_log_without_memory_says_so_and_stays_empty(void **state)
{
    (void)state;
    const VkAllocationCallbacks failing = {.pfnAllocation = no_memory};
    const SetBinding binding = {.set_count = 1, .sets = (VkDescriptorSet[]){(VkDescriptorSet)1}};
    const VkWriteDescriptorSet write =
        descriptor_write(0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, &(VkBufferView){0});
    DescriptorLog log = {0};
    assert_false(descriptor_log_bind(&log, &failing, &binding));
    assert_false(descriptor_log_push(&log, &failing, VK_NULL_HANDLE, 0, &write));
    assert_int_equal(log.records.size, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_restores_any_series_of_bindings_and_pushes_from_a_short_log),
        cmocka_unit_test(descriptor_buffers_and_sets_invalidate_each_other),
        cmocka_unit_test(a_log_without_memory_says_so_and_stays_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
