#include "support.h"

static const char everything[] =
    "/* a block\n comment */ module all; // and a line\r\n"
    "kernel k < source=\"k.comp\", kernelFunction=\"main\" >\n"
    "const SIZE = 0x1F;\n"
    "struct Pair { qword address; dword count; };\n"
    "metakernel run(Pair pair, qword more) {\n"
    "  define groups ((pair.count + SIZE - 1) / SIZE);\n"
    "  dispatch k(groups, 1, 1) args(pair.address, count = ~-pair.count);\n"
    "  REG0 = load_dword(more); DISPATCHDIM_X = REG0.lo; dispatch_indirect k args();\n"
    "  if (a && b) { control(wait_idle); } else if (c) { call other.run(); } else {}\n"
    "  repeat (i, max(1, 2)) { store_qword(more, i ? 1 : 2); }\n"
    "}";

static void expect_parse(const char *text, const char *expected)
{
    GrlContext context = {0};
    assert_int_equal(grl_parse(&context, "m.grl", text, strlen(text)) == NULL, expected != NULL);
    expect_outcome(&context, text, expected);
}

static void accepts_every_construct(void **state)
{
    (void)state;
    expect_parse(everything, NULL);
}

static void errors_have_positions(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "m.grl:1:1: error: expected 'module', but the file ends"},
        {"module a.b;", "1:8: error: a new name cannot have a dot"},
        {"module m;\nshader s",
         "2:1: error: expected 'kernel', 'const', 'struct' or 'metakernel', not 'shader'"},
        {"module m;\nkernel k < name=\"k\" >", "2:8: error: kernel 'k' has no source"},
        {"module m;\nkernel k < source=\"k >\n", "2:19: error: this string has no end"},
        {"module m;\n  /* open", "2:3: error: this comment has no end"},
        {"module m;\nconst A = 18446744073709551616;", "2:11: error: this number does not fit 64 bits"},
        {"module m;\nconst A = 12ab;", "2:13: error: 'a' is not a digit"},
        {"module m;\nconst A = 1 +;", "2:14: error: expected an expression, not ';'"},
        {"module m;\n\xff", "2:1: error: stray byte 0xff"},
        {"module m;\nmetakernel a() {\n  goto top;\n}", "3:3: error: 'goto' does not begin a statement"},
        {"module m;\nmetakernel a() { dispatch k(1, 2, 3, 4); }", "2:36: error: expected ')', not ','"},
        {"module m;\nmetakernel a() { control(flush); }", "2:26: error: expected 'wait_idle'"},
        {"module m;\nmetakernel a() {", "2:17: error: expected '}', but the file ends"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        expect_parse(cases[i][0], cases[i][1]);
}

static void limits_end_long_and_deep_input(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"const A = ", "(", "nested more than"},
        {"const A = ", "-", "nested more than"},
        {"const A = ", "1 ? 1 : ", "nested more than"},
        {"const A = ", "1 + ", "terms at most"},
        {"metakernel a() {", "if (1) {", "nested more than"},
        {"metakernel a() {", "if (1) {} else ", "nested more than"},
    };
    static char text[GRL_MAX_SOURCE_SIZE + 2];
    for (size_t i = 0; i < LENGTH(cases); i++) {
        int length = sprintf(text, "module m; %s", cases[i][0]);
        while (length < GRL_MAX_SOURCE_SIZE - 32)
            length += sprintf(text + length, "%s", cases[i][1]);
        expect_parse(text, cases[i][2]);
    }
    memset(text, ' ', GRL_MAX_SOURCE_SIZE + 1);
    expect_parse(text, "m.grl: error: a module may have 65536 bytes at most");
}

static void a_cut_anywhere_inside_a_metakernel_is_an_error(void **state)
{
    (void)state;
    for (size_t size = strstr(everything, "run(") - everything; size < strlen(everything); size++) {
        GrlContext context = {0};
        assert_null(grl_parse(&context, "m.grl", everything, size));
        expect_outcome(&context, everything, ": error: ");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_every_construct),
        cmocka_unit_test(errors_have_positions),
        cmocka_unit_test(limits_end_long_and_deep_input),
        cmocka_unit_test(a_cut_anywhere_inside_a_metakernel_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
