/* Which loops over candidates are fused with the traversal. tests/conformance/query_loops.c runs them. */
#include "support.h"

#include <stdio.h>
#include <string.h>

typedef struct Shape {
    const char *name;
    int fused, unfused; /* Proceeds */
} Shape;

static const Shape shapes[] = {
    {"plain", 1, 0},       {"counted", 1, 0},      {"budget", 1, 0},         {"bounded", 1, 0},
    {"returning", 1, 0},   {"flagged", 1, 0},      {"rotated", 1, 0},        {"nested", 1, 1},
    {"empty", 0, 1},       {"vote", 0, 1},         {"barrier", 0, 1},        {"derivative", 0, 1},
    {"atomic_head", 0, 1}, {"polling_head", 0, 1}, {"getter_in_head", 0, 1}, {"continue_in_switch", 0, 1},
    {"inner_loop", 0, 1},  {"long_body", 0, 1},    {"two_proceeds", 0, 2},   {"other_guard", 0, 2},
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
        if (fused != shape->fused || unfused != shape->unfused)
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
