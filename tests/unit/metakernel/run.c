/* The interpreter, with a recorder that writes each step as a word: "peek[x,y,z](arguments)", "peek[*]"
 * for an indirect dispatch, "registers", and "|" for a barrier or "|*" for one before an indirect dispatch.
 */
#include "support.h"

#include "os/compiler.h"

#include <inttypes.h>

#define BODY(statements) MODULE "metakernel a(qword n) {\n" statements "}"
#define PEEK(cells) "dispatch peek(1) args(" #cells ");"
#define INDIRECT "dispatch_indirect peek args(0);"
#define WAIT "control(wait_idle);"

typedef struct Mock {
    GrlContext context;
    char steps[1024];
    uint64_t last_slot;
} Mock;

OS_PRINTF(2, 3) static void append(Mock *mock, const char *format, ...)
{
    size_t length = strlen(mock->steps);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mock->steps + length, sizeof mock->steps - length, format, arguments);
    va_end(arguments);
}

static bool mock_dispatch(void *user, const GrlDispatch *dispatch)
{
    Mock *mock = user;
    if (dispatch->slot) {
        assert_int_not_equal(dispatch->slot, mock->last_slot);
        mock->last_slot = dispatch->slot;
        append(mock, " %s[*]", strchr(dispatch->name, '.') + 1);
        return true;
    }
    if (strcmp(dispatch->name, "metakernel.registers") == 0) {
        append(mock, " registers");
        return true;
    }
    append(mock, " %s[%u,%u,%u]", strchr(dispatch->name, '.') + 1, dispatch->groups[0], dispatch->groups[1],
           dispatch->groups[2]);
    for (uint32_t i = 0; i < dispatch->kernel->signature.count; i++) {
        const GrlParameter *parameter = &dispatch->kernel->signature.parameters[i];
        uint64_t value = 0;
        memcpy(&value, dispatch->push + parameter->offset, parameter->width);
        append(mock, "%c%" PRIu64, i ? ',' : '(', value);
    }
    append(mock, ")");
    return true;
}

static void mock_barrier(void *mock, bool for_indirect)
{
    append(mock, " %s", for_indirect ? "|*" : "|");
}

static bool mock_space(void *user, size_t size, void **host, uint64_t *address)
{
    *host = grl_allocate(&((Mock *)user)->context, size);
    *address = (uintptr_t)*host;
    return true;
}

/* Expects either steps or an error. */
static void expect_calls(const char *text, uint32_t count, const GrlCall *calls, const char *steps,
                         const char *error)
{
    Mock mock = {0};
    const GrlRecorder recorder = {mock_dispatch, mock_barrier, mock_space, &mock};
    const GrlProgram *program =
        grl_load(&mock.context, library_of(text, "module other; metakernel b(qword n) {"
                                                 "dispatch m.note(1) args(n); }"));
    if (program)
        assert_int_equal(grl_run(&mock.context, program, &recorder, count, calls), error == NULL);
    expect_outcome(&mock.context, text, error);
    assert_string_equal(mock.steps + (mock.steps[0] == ' '), steps);
}

static void expect_steps(const char *text, uint64_t n, const char *steps)
{
    expect_calls(text, 1, &(GrlCall){"m.a", 1, &n}, steps, NULL);
}

static void expect_error(const char *text, uint64_t n, const char *error)
{
    expect_calls(text, 1, &(GrlCall){"m.a", 1, &n}, "", error);
}

static void expressions_are_those_of_c(void **state)
{
    (void)state;
    static const struct {
        const char *expression;
        uint64_t value;
    } cases[] = {
        {"1 + 2 * 3 - 8 / 4 % 3", 5},
        {"100 - 10 - 1", 89},
        {"1 << 2 + 1 | 1 ^ 3 & 2", 11},
        {"1 < 2 == 2 >= 2", 1},
        {"n >> 32", 5},
        {"n.hi * 10 + n.lo", 57},
        {"-1", UINT64_MAX},
        {"~0xF0 & 0xFF", 15},
        {"!n + !0", 1},
        {"0 && 1 / 0", 0},
        {"0 || 9", 1},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"1 << 64", 0},
        {"ceil_div(129, fill.TILE)", 3},
        {"ceil_div(-1, 2)", UINT64_C(1) << 63},
        {"min(n, 3) + max(1, 2)", 5},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char text[512], steps[64];
        snprintf(text, sizeof text, BODY("dispatch peek(1) args(%s);"), cases[i].expression);
        snprintf(steps, sizeof steps, "peek[1,1,1](%" PRIu64 ")", cases[i].value);
        expect_steps(text, UINT64_C(0x500000007), steps);
    }
}

static void branches_repeats_and_calls(void **state)
{
    (void)state;
    const char *branch =
        BODY("if (n == 0) {" PEEK(0) "} else if (n == 1) {" PEEK(1) "} else { call other.b(n); }");
    expect_steps(branch, 1, "peek[1,1,1](1)");
    expect_steps(branch, 2, "note[1,1,1](2)");
    expect_steps(BODY("repeat (i, n) { repeat (j, i) { define k i * 10 + j;" PEEK(k) "} }"), 3,
                 "peek[1,1,1](10) peek[1,1,1](20) peek[1,1,1](21)");
    expect_calls(MODULE
                 "struct S { qword cells; dword count; } metakernel a(S s) { call b(s, 3); }"
                 "metakernel b(S t, dword v) { dispatch fill(1) args(value = v, cells = t.cells, t.count); }",
                 1, &(GrlCall){"m.a", 2, (uint64_t[]){1, 2}}, "fill[1,1,1](1,2,3)", NULL);
}

static void dimensions_vanish_or_fold(void **state)
{
    (void)state;
    const char *text = BODY("dispatch peek(n, 2) args(0);");
    expect_steps(text, 0, "");
    expect_steps(text, 65535, "peek[65535,2,1](0)");
    expect_steps(text, 65537, "peek[32769,2,2](0)");
    expect_steps(text, UINT64_C(65535) * 65535, "peek[65535,2,65535](0)");
    expect_steps(BODY("dispatch fill(1, 1, n) args(0, n.lo - 1, 0);"), 0, "");
    expect_error(text, UINT64_C(65535) * 65535 + 1,
                 "m.grl:3:1: error: 'm.peek' would have 65536 groups in Z");
    expect_error(BODY("dispatch peek(n, 1, 2) args(0);"), 65536, "65536 groups in X");
    expect_error(BODY("dispatch peek(1, n) args(0);"), 65536, "65536 groups in Y");
}

static void a_barrier_is_recorded_only_between_steps(void **state)
{
    (void)state;
    expect_steps(BODY(WAIT PEEK(1) WAIT "dispatch peek(n) args(0);" WAIT PEEK(2) PEEK(3) WAIT), 0,
                 "peek[1,1,1](1) | peek[1,1,1](2) peek[1,1,1](3)");
}

static void calls_share_barriers(void **state)
{
    (void)state;
    const GrlCall calls[] = {
        {"m.a", 1, (uint64_t[]){2}}, {"m.a", 1, (uint64_t[]){0}}, {"m.a", 1, (uint64_t[]){3}}};
    expect_calls(BODY("repeat (i, n) {" PEEK(n) WAIT "}"), 3, calls,
                 "peek[1,1,1](2) peek[1,1,1](3) | peek[1,1,1](2) peek[1,1,1](3) | peek[1,1,1](3)", NULL);
}

static void registers_cost_as_little_as_they_can(void **state)
{
    (void)state;
    expect_steps(BODY("REG1 = n + 1; DISPATCHDIM_X = REG1 * 2;" INDIRECT), 2, "peek[6,1,1](0)");
    expect_steps(BODY("DISPATCHDIM_X = load_dword(n); DISPATCHDIM_Y = 0;" INDIRECT), 8, "registers");
    expect_steps(BODY("DISPATCHDIM_X = load_dword(n);" INDIRECT INDIRECT), 8, "registers |* peek[*] peek[*]");
    expect_steps(BODY("DISPATCHDIM_X = load_dword(n);" WAIT INDIRECT), 8, "registers |* peek[*]");
    expect_steps(BODY("REG0 = load_dword(n); DISPATCHDIM_X = REG0;" INDIRECT WAIT
                      "DISPATCHDIM_X = REG0 >> 8;" INDIRECT),
                 8, "registers |* peek[*] |* peek[*]");
    expect_steps(BODY("store_dword(n, 1);" PEEK(0) WAIT "DISPATCHDIM_X = load_dword(n);" INDIRECT), 8,
                 "registers | peek[1,1,1](0) | registers |* peek[*]");
}

static void a_failed_run_records_nothing(void **state)
{
    (void)state;
    expect_error(BODY(PEEK(0) "\nREG0 = 1 / n;"), 0, "m.grl:4:10: error: division by zero");
    expect_error(BODY("repeat (i, n) {}"), GRL_MAX_REPEATS + 1, "3:1: error: this would repeat 4097 times");
    expect_error(BODY("repeat (i, n) { repeat (j, n) { REG0 = 0; } }"), GRL_MAX_REPEATS,
                 "statements have run");
    expect_error(BODY("repeat (i, n) { REG0 = load_dword(8); }"), GRL_MAX_REPEATS,
                 "register operations in a row");
    expect_error(BODY("dispatch fill(1) args(0, n.lo + 1, 0);"), UINT32_MAX,
                 "'count' of 'm.fill' is a dword, but is given 4294967296");
    expect_calls(BODY(""), 1, &(GrlCall){"m.fill", 0, NULL}, "", "there is no metakernel 'm.fill'");
    expect_calls(BODY(""), 1, &(GrlCall){"m.a", 0, NULL}, "", "'m.a' takes 1 arguments, but is given 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_are_those_of_c),
        cmocka_unit_test(branches_repeats_and_calls),
        cmocka_unit_test(dimensions_vanish_or_fold),
        cmocka_unit_test(a_barrier_is_recorded_only_between_steps),
        cmocka_unit_test(calls_share_barriers),
        cmocka_unit_test(registers_cost_as_little_as_they_can),
        cmocka_unit_test(a_failed_run_records_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
