/* Broken words, and memory that runs out. */
#include "spirv/ir/containers.h"
#include "support.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static void a_broken_header_is_refused(void **state)
{
    (void)state;
    const struct {
        uint32_t word, value;
        const char *cause;
    } faults[] = {
        {0, 0x03022307, "magic number"},  {1, 0x10700, "1.0 to 1.6"},
        {3, 0, "id bound is 0"},          {3, UINT32_MAX, "id bound is 4294967295"},
        {3, 8, "outside the bound of 8"}, {3, 4194303, "needs more than 4194303 ids"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        SpirvWords module = compiled("comp");
        ((uint32_t *)module.words)[faults[i].word] = faults[i].value;
        assert_refused(module, faults[i].cause);
    }
    assert_refused((SpirvWords){0}, "too few");
}

static void a_broken_instruction_is_refused(void **state)
{
    (void)state;
    const struct {
        uint32_t opcode, word, value;
        const char *cause;
    } faults[] = {
        {SpvOpCapability, 0, SpvOpCapability, "length of 0"},
        {SpvOpLoad, 0, 0xffff0000 | SpvOpLoad, "length of 65535"},
        {SpvOpTypeVoid, 0, 0x20000 | SpvOpTypePointer, "too short for opcode 32"},
        {SpvOpLoad, 2, 1, "%1 is defined twice"},
        {SpvOpLoad, 3, 0, "has id 0"},
        {SpvOpReturn, 0, 0x10000 | SpvOpFunctionEnd, "do not pair up"},
        {SpvOpMemoryModel, 0, 0x30000 | SpvOpSource, "no OpMemoryModel"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        SpirvWords module = compiled("comp");
        first_instruction(module, faults[i].opcode)[faults[i].word] = faults[i].value;
        assert_refused(module, faults[i].cause);
    }
}

static void a_module_cut_short_is_refused(void **state)
{
    (void)state;
    SpirvWords module = compiled("parameters");
    size_t shortest = (size_t)(first_instruction(module, SpvOpEntryPoint) - module.words) + 1;
    while (--module.count >= shortest)
        assert_refused(module, " ");
}

/* What follows the module is zero, which would be refused otherwise if it were read. */
static void a_module_past_the_limit_of_size_is_refused_unread(void **state)
{
    (void)state;
    const SpirvWords module = compiled("comp");
    const size_t count = (1 << 26) + 1;
    uint32_t *words = calloc(count, sizeof *words);
    assert_non_null(words);
    memcpy(words, module.words, module.count * sizeof *words);
    assert_refused((SpirvWords){words, count}, "over the limit of 67108864");
    free(words);
}

static void an_unknown_instruction_passes_through(void **state)
{
    (void)state;
    SpirvWords module = compiled("comp");
    uint32_t *flags = first_instruction(module, SpvOpBitwiseOr); /* whose result the query takes */
    *flags = 0x50000 | 65000;
    SpirvResult result;
    assert_int_equal(spirv_lower(module, spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &result),
                     SPIRV_LOWERED);
    assert_memory_equal(first_instruction((SpirvWords){result.words, result.count}, 65000), flags,
                        5 * sizeof *flags);
    spirv_result_free(&result, NULL);
}

static void a_wrong_library_is_refused(void **state)
{
    (void)state;
    SpirvWords module = compiled("comp");
    SpirvResult result;
    assert_int_equal(spirv_lower(module, (SpirvTraceLibrary){.code = module}, NULL, &result), SPIRV_REFUSED);
    assert_has(result.error, "library has no coppice_query_initialize");
}

static SpirvStatus lower_parameters(const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    return spirv_lower(compiled("parameters"), spirv_trace_library(SPIRV_FORM_32_BIT), allocator, result);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(lower_parameters);
}

/* Or a work list would never drain, once its set of visited ids takes no more. */
static void a_list_with_room_takes_nothing_after_a_failure(void **state)
{
    (void)state;
    Context context = {.result = &(SpirvResult){0}, .status = SPIRV_LOWERED};
    WordList list = {0};
    word_list_append(&context, &list, (const uint32_t[]){1, 2}, 2);
    list.count = 0;
    context_refuse(&context, "a failure");
    word_list_append(&context, &list, (const uint32_t[]){3}, 1);
    assert_int_equal(list.count, 0);
    context_release(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broken_header_is_refused),
        cmocka_unit_test(a_broken_instruction_is_refused),
        cmocka_unit_test(a_module_cut_short_is_refused),
        cmocka_unit_test(a_module_past_the_limit_of_size_is_refused_unread),
        cmocka_unit_test(an_unknown_instruction_passes_through),
        cmocka_unit_test(a_wrong_library_is_refused),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_list_with_room_takes_nothing_after_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
