/* What each stage and access of the application becomes. A wrong one never shows on lavapipe. */
#include "unit.h"

#include "layer/core/host_memory.h"
#include "layer/synchronization/masks.h"

#define STAGE(name) VK_PIPELINE_STAGE_2_##name##_BIT
#define ACCESS(name) VK_ACCESS_2_##name##_BIT
#define BUILD VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR
#define COPY VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR
#define READ VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR
#define WRITE VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR
#define COMPUTE STAGE(COMPUTE_SHADER)

typedef struct Scope {
    VkPipelineStageFlags2 stages;
    VkAccessFlags2 access;
} Scope;

static void expect(Scope given, bool transfer_includes_copies, Scope wanted)
{
    assert_int_equal(translate_stages(given.stages, transfer_includes_copies), wanted.stages);
    assert_int_equal(translate_access(given.stages, given.access, transfer_includes_copies), wanted.access);
}

static void builds_and_copies_are_compute_shaders(void **state)
{
    (void)state;
    expect((Scope){BUILD, READ | WRITE}, false, (Scope){COMPUTE, ACCESS(SHADER_READ) | ACCESS(SHADER_WRITE)});
    expect((Scope){COPY, WRITE}, false, (Scope){COMPUTE, ACCESS(SHADER_WRITE)});
    expect((Scope){BUILD | STAGE(HOST), ACCESS(SHADER_READ)}, false,
           (Scope){COMPUTE | STAGE(HOST), ACCESS(SHADER_READ)});
}

static void a_query_reads_in_its_own_stage(void **state)
{
    (void)state;
    expect((Scope){STAGE(FRAGMENT_SHADER), READ}, false,
           (Scope){STAGE(FRAGMENT_SHADER), ACCESS(SHADER_READ)});
}

static void serialized_data_and_indirect_counts_are_shader_accesses(void **state)
{
    (void)state;
    expect((Scope){BUILD, ACCESS(TRANSFER_WRITE)}, false, (Scope){COMPUTE, ACCESS(SHADER_WRITE)});
    expect((Scope){COPY, ACCESS(TRANSFER_READ)}, false, (Scope){COMPUTE, ACCESS(SHADER_READ)});
    expect((Scope){BUILD, ACCESS(INDIRECT_COMMAND_READ)}, false, (Scope){COMPUTE, ACCESS(SHADER_READ)});
}

static void other_stages_keep_their_accesses(void **state)
{
    (void)state;
    expect((Scope){BUILD | STAGE(COPY), ACCESS(TRANSFER_WRITE)}, false,
           (Scope){COMPUTE | STAGE(COPY), ACCESS(TRANSFER_WRITE) | ACCESS(SHADER_WRITE)});
    expect((Scope){BUILD | STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ)}, false,
           (Scope){COMPUTE | STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ) | ACCESS(SHADER_READ)});
}

static void all_commands_include_serialization(void **state)
{
    (void)state;
    expect((Scope){STAGE(ALL_COMMANDS), ACCESS(TRANSFER_WRITE)}, false,
           (Scope){STAGE(ALL_COMMANDS), ACCESS(TRANSFER_WRITE) | ACCESS(MEMORY_WRITE)});
}

static void transfers_include_copies_only_with_maintenance1(void **state)
{
    (void)state;
    const Scope transfer = {STAGE(ALL_TRANSFER), ACCESS(TRANSFER_WRITE)};
    expect(transfer, false, transfer);
    expect(transfer, true, (Scope){transfer.stages | COMPUTE, transfer.access | ACCESS(SHADER_WRITE)});
    assert_int_equal(translate_stages_for_any_queue(transfer.stages, false), transfer.stages);
    assert_int_equal(translate_stages_for_any_queue(transfer.stages, true), STAGE(ALL_COMMANDS));
}

static void the_rest_is_untouched(void **state)
{
    (void)state;
    const Scope scopes[] = {
        {0, 0},
        {STAGE(COLOR_ATTACHMENT_OUTPUT), ACCESS(COLOR_ATTACHMENT_WRITE)},
        {STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ)},
        {STAGE(BLIT), ACCESS(TRANSFER_READ)},
    };
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        expect(scopes[i], true, scopes[i]);
}

static void what_a_heap_mapping_reads_is_a_shader_read_of_a_trace(void **state)
{
    (void)state;
    const VkAccessFlags2 uniform = VK_ACCESS_2_UNIFORM_READ_BIT;
    assert_int_equal(translate_access(VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR, uniform, false),
                     uniform | VK_ACCESS_2_SHADER_READ_BIT);
    assert_int_equal(translate_access(VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, uniform, false), uniform);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_heap_mapping_reads_is_a_shader_read_of_a_trace),
        cmocka_unit_test(builds_and_copies_are_compute_shaders),
        cmocka_unit_test(a_query_reads_in_its_own_stage),
        cmocka_unit_test(serialized_data_and_indirect_counts_are_shader_accesses),
        cmocka_unit_test(other_stages_keep_their_accesses),
        cmocka_unit_test(all_commands_include_serialization),
        cmocka_unit_test(transfers_include_copies_only_with_maintenance1),
        cmocka_unit_test(the_rest_is_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
