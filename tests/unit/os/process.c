/* A program that replaces this one gets the arguments and gives the exit status. This file is all three
 * programs. */
#include "os/process/process.h"
#include "support/system.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

enum {
    STATUS_PRINTED = 77,
    STATUS_NOT_FOUND,
};

static char output[1024];

static int replace_with(const char *program, const char *arguments)
{
    char line[2 * OS_PATH_MAX];
    snprintf(line, sizeof line, "replace \"%s\" %s", program, arguments);
    const int status = run_this_program(line, output, sizeof output);
    if (strstr(output, "Exec format error")) {
        print_message("skipped: under an emulator, a program cannot start another\n");
        skip();
    }
    return status;
}

/* sh and Windows read these alike. */
static void arguments_and_the_status_pass_through(void **state)
{
    (void)state;
    char self[OS_PATH_MAX];
    assert_int_equal(os_executable_path(self), 0);
    assert_int_equal(replace_with(self, "print  \"\" -a=\"b c\"d \"e\\f\" \"g h\\\\\" \"\\\"i\\\"\""),
                     STATUS_PRINTED);
    assert_string_equal(output, "|-a=b cd|e\\f|g h\\|\"i\"|");
}

static void a_missing_program_is_reported(void **state)
{
    (void)state;
    assert_int_equal(replace_with("./absent", ""), STATUS_NOT_FOUND);
}

int main(int argc, char **argv)
{
    if (os_process_begin(&argc, &argv) != 0)
        return 1;
    if (argc > 2 && strcmp(argv[1], "replace") == 0)
        return os_process_replace(argv[2], argv + 2) == ENOENT ? STATUS_NOT_FOUND : 1;
    if (argc > 1) {
        for (int i = 2; i < argc; i++)
            printf("%s|", argv[i]);
        return STATUS_PRINTED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_and_the_status_pass_through),
        cmocka_unit_test(a_missing_program_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
