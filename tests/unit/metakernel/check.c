#include "support.h"

#include "metakernel/hazards.h"
#include "metakernel/reflect.h"

#include <spirv/unified1/spirv.h>

#define BODY(statements) MODULE "metakernel a(qword cells, dword count, dword value) {\n" statements "}"
#define FILL "dispatch fill(1) args(cells, count, value);\n"
#define PEEK "dispatch peek(1) args(cells);\n"
#define NOTE "dispatch note(1) args(cells);\n"
#define WAIT "control(wait_idle);\n"

typedef struct Case {
    const char *text;
    const char *error;
} Case;

static void expect_verdict(const char *text, const char *other, const char *error)
{
    GrlContext context = {0};
    const GrlProgram *program = grl_check(&context, library_of(text, other));
    assert_int_equal(program == NULL, context.failed);
    expect_outcome(&context, text, error);
}

static void expect_all(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_verdict(cases[i].text, NULL, cases[i].error);
}

static void arguments_match_the_push_constants(void **state)
{
    (void)state;
    static const Case cases[] = {
        {BODY("dispatch fill(1) args(value = count, cells = cells + 4, count = cells.lo);"), NULL},
        {BODY("dispatch fill(1) args(cells, count);"),
         "m.grl:3:1: error: 'fill' is not given its argument 'value'"},
        {BODY("dispatch peek(1) args(cells, 1);"), "3:30: error: too many arguments: 'peek' takes 1"},
        {BODY("dispatch fill(1) args(cells, value, count);"), "3:30: error: 'value' is passed as 'count'"},
        {BODY("dispatch peek(1) args(sells = cells);"), "3:23: error: 'peek' has no parameter 'sells'"},
        {BODY("dispatch peek(1) args(cells, cells = 0);"), "3:30: error: 'cells' is given twice"},
        {BODY("dispatch fill(1) args(cells, cells + 1, 0);"),
         "3:30: error: 'count' is a dword, but is given a qword"},
        {BODY("dispatch fill(1) args(cells, 0x100000000, 0);"), "3:30: error: 'count' is a dword"},
        {BODY("dispatch peek(1) args(count);"), "3:23: error: 'cells' is a qword, but is given a dword"},
        {BODY("dispatch peek(1) args(REG0);"), "3:23: error: this is needed while recording"},
    };
    expect_all(cases, LENGTH(cases));
}

static void names_are_declared_once_and_in_scope(void **state)
{
    (void)state;
    static const Case cases[] = {
        {MODULE "kernel k <source=\"none.comp\">",
         "2:8: error: \"none.comp\" is not among the compiled kernels"},
        {MODULE "const fill = 1;", "2:7: error: 'fill' is already declared"},
        {MODULE "metakernel a(float x) {}", "2:14: error: 'x' must be a dword or a qword, not 'float'"},
        {BODY("dispatch a(1);"), "3:1: error: there is no kernel 'a'"},
        {BODY("call fill();"), "3:1: error: there is no metakernel 'fill'"},
        {BODY("define count 1;"), "3:1: error: 'count' is already declared"},
        {BODY("repeat (i, 2) {} REG0 = i;"), "3:25: error: 'i' is not a value"},
        {BODY("count = 1;"), "3:1: error: 'count' is not a whole register"},
        {BODY("REG0 = fill.TILES;"), "3:8: error: kernel 'fill' has no specialization constant 'TILES'"},
        {BODY("REG0 = fill.SUBGROUP_SIZE;"), "3:8: error: 'SUBGROUP_SIZE' is set for each device"},
        {BODY("if (load_dword(cells)) {}"), "3:5: error: this is needed while recording"},
        {BODY("REG0 = REG1 ? load_dword(cells) : 0;"), "3:13: error: a load cannot depend on a condition"},
        {BODY("if (count) { DISPATCHDIM_X = 1; }\ndispatch_indirect peek args(cells);"),
         "4:1: error: DISPATCHDIM_X may not have been assigned"},
        {MODULE "metakernel a() { call b(); }\nmetakernel b() { if (0) { call a(); } }",
         "3:27: error: this call makes 'm.a' call itself"},
    };
    expect_all(cases, LENGTH(cases));
    expect_verdict(MODULE, "module m;", "other.grl:1:8: error: module 'm' is also in m.grl");
}

static void a_missing_wait_idle_is_found_on_every_path(void **state)
{
    (void)state;
    static const Case cases[] = {
        {BODY(FILL PEEK),
         "m.grl:4:1: error: missing wait_idle: 'peek' reads Cells.values, which 'fill' (m.grl:3) writes"},
        {BODY(PEEK NOTE FILL),
         "5:1: error: missing wait_idle: 'fill' writes Cells.values, which 'peek' (m.grl:3) reads"},
        {BODY(NOTE NOTE), "4:1: error: missing wait_idle: 'note' writes Cells.note"},
        {BODY(FILL "if (count) {" WAIT "}\n" PEEK), "6:1: error: missing wait_idle"},
        {BODY(FILL "if (count) {} else {" WAIT "}\n" PEEK), "6:1: error: missing wait_idle"},
        {BODY(FILL "repeat (i, count) {" WAIT "}\n" PEEK), "6:1: error: missing wait_idle"},
        {BODY("repeat (i, count) {\n" FILL WAIT PEEK "}"), "4:1: error: missing wait_idle: 'fill' writes"},
        {BODY(NOTE "REG0 = load_dword(cells);"), "4:1: error: missing wait_idle: this load follows 'note'"},
        {BODY(PEEK "store_dword(cells, 0);"), "4:1: error: missing wait_idle: this store follows 'peek'"},
    };
    expect_all(cases, LENGTH(cases));
    expect_verdict(BODY(FILL "call other.b(cells);"),
                   "module other; metakernel b(qword cells) {\ndispatch m.peek(1) args(cells); }",
                   "other.grl:2:1: error: missing wait_idle: 'm.peek' reads Cells.values, which 'fill' "
                   "(m.grl:3) writes");
}

static void independent_steps_need_no_wait_idle(void **state)
{
    (void)state;
    static const Case cases[] = {
        {BODY(FILL WAIT PEEK PEEK), NULL},
        {BODY(FILL NOTE), NULL},
        {BODY("if (count) {" FILL "} else {" PEEK "}"), NULL},
        {BODY("repeat (i, count) {" FILL WAIT "}" PEEK), NULL},
        {BODY(FILL "repeat (i, 2) {" WAIT "}" PEEK), NULL},
        {BODY(PEEK "DISPATCHDIM_X = load_dword(cells); dispatch_indirect note args(cells);"), NULL},
    };
    expect_all(cases, LENGTH(cases));
}

static void chains_that_double_at_each_link_meet_a_limit(void **state)
{
    (void)state;
    static char text[8192];
    int length = sprintf(text, MODULE "const c0 = 1;");
    for (int i = 1; i < 64; i++)
        length += sprintf(text + length, "const c%d = c%d + c%d;", i, i - 1, i - 1);
    expect_verdict(text, NULL, "terms at most");

    for (int links = GRL_MAX_NESTING - 1; links <= GRL_MAX_NESTING; links++) {
        length = sprintf(text, MODULE "metakernel a0() {}");
        for (int i = 1; i <= links; i++)
            length += sprintf(text + length, "metakernel a%d() { call a%d(); call a%d(); }", i, i - 1, i - 1);
        expect_verdict(text, NULL,
                       links < GRL_MAX_NESTING ? "statements to check" : "calls are nested more than");
    }
}

static void spirv_gives_the_kernel_s_interface(void **state)
{
    (void)state;
    GrlContext context = {0};
    const GrlKernel *fill = grl_find_kernel(grl_load(&context, &test_library), "kernels/fill.comp");
    assert_int_equal(fill->group_size, 1024);
    assert_int_equal(fill->push_size, 16);

    GrlFile cut = {"cut.comp", fill->spirv.bytes, 6 * sizeof(uint32_t)};
    assert_false(grl_reflect(&context, &(GrlKernel){.spirv = cut}));
    expect_outcome(&context, cut.name, "cut.comp: error: an instruction is cut short");

    context = (GrlContext){0};
    cut.size = fill->extension_offset * sizeof(uint32_t);
    assert_false(grl_reflect(&context, &(GrlKernel){.spirv = cut}));
    expect_outcome(&context, cut.name, "cut.comp: error: there is no entry point");
}

/* SPIR-V's layout puts extensions after the capabilities, and execution modes after the entry points. */
static void the_tables_say_where_declarations_can_be_inserted(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < test_library.kernel_count; i++) {
        const GrlKernel *kernel = &test_library.kernels[i];
        const uint32_t *words = kernel->spirv.bytes;
        assert_int_equal(words[kernel->extension_offset - 2], (2 << SpvWordCountShift) | SpvOpCapability);
        assert_int_equal(words[kernel->extension_offset] & SpvOpCodeMask, SpvOpExtension);
        assert_int_equal(words[kernel->execution_mode_offset] & SpvOpCodeMask, SpvOpExecutionMode);
        assert_int_equal(words[kernel->execution_mode_offset + 1], kernel->entry_point);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_match_the_push_constants),
        cmocka_unit_test(names_are_declared_once_and_in_scope),
        cmocka_unit_test(a_missing_wait_idle_is_found_on_every_path),
        cmocka_unit_test(independent_steps_need_no_wait_idle),
        cmocka_unit_test(chains_that_double_at_each_link_meet_a_limit),
        cmocka_unit_test(spirv_gives_the_kernel_s_interface),
        cmocka_unit_test(the_tables_say_where_declarations_can_be_inserted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
