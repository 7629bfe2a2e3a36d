/* Which loops over candidates are fused with the traversal. tests/conformance/query_loops.c runs them. */
#include "support.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct Shape {
    const char *name;
    int fused, unfused; /* Proceeds */
    bool has_wrapper;   /* whose own Proceed stays, unless the optimizer has removed it */
} Shape;

static const Shape shapes[] = {
    {"plain", 1, 0, false},          {"counted", 1, 0, false},
    {"budget", 1, 0, true},          {"bounded", 1, 0, false},
    {"returning", 1, 0, false},      {"flagged", 1, 0, false},
    {"rotated", 1, 0, false},        {"nested", 1, 1, false},
    {"empty", 0, 1, false},          {"vote", 0, 1, false},
    {"barrier", 0, 1, false},        {"derivative", 0, 1, false},
    {"atomic_head", 0, 1, false},    {"polling_head", 0, 1, false},
    {"getter_in_head", 0, 1, false}, {"continue_in_switch", 0, 1, false},
    {"inner_loop", 0, 1, false},     {"long_body", 0, 1, false},
    {"two_proceeds", 0, 2, false},   {"other_guard", 0, 2, false},
};

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_shape(void **state)
{
    const Shape *shape = *state;
    for (int optimized = 0; optimized < 2; optimized++) {
        char name[64];
        snprintf(name, sizeof name, "loop_%s%s", shape->name, optimized ? "_optimized" : "");
        const char *text = lowered_text(compiled(name));
        int unfused = count_of(text, "OpFunctionCall %bool %coppice_query_proceed");
        /* The traversal's own loop has one step. */
        int fused = count_of(text, "OpFunctionCall %bool %coppice_query_step") - (unfused != 0);
        if (fused != shape->fused || unfused != shape->unfused + (shape->has_wrapper && !optimized))
            fail_msg("%s has %d fused Proceeds and %d others", name, fused, unfused);
    }
}

int main(void)
{
    struct CMUnitTest tests[sizeof shapes / sizeof *shapes];
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        tests[i] = (struct CMUnitTest){shapes[i].name, check_shape, .initial_state = (void *)&shapes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
