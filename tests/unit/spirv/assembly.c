/* The cases of assembly/, one test each. tests/conformance/shader_shapes.c runs the same shapes. */
#include "cases.h"
#include "support.h"

#include <stdio.h>

static const Case cases[] = {
#include "refusals.inc"
#include "shapes.inc"
};

static void check_case(void **state)
{
    const Case *test = *state;
    SpirvWords module = {test->words, test->count};
    if (test->refusal) {
        assert_refused(module, test->refusal);
        return;
    }
    const char *text = lowered_text(module);
    if (test->queries) {
        char states[64];
        snprintf(states, sizeof states, "OpTypeArray %%CoppiceQuery %%uint_%u", test->queries);
        assert_has(text, states);
    }
    if (test->has)
        assert_has(text, test->has);
    if (test->lacks)
        assert_lacks(text, test->lacks);
}

int main(void)
{
    struct CMUnitTest tests[sizeof cases / sizeof *cases];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        tests[i] = (struct CMUnitTest){cases[i].name, check_case, .initial_state = (void *)&cases[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
