/* getopt_long. Linux runs these cases on the C library's, which shows that ours for Windows agrees with it.
 */
#include "os/process/options.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const struct option options[] = {
    {"size", required_argument, NULL, 's'},
    {"sizes", no_argument, NULL, 'z'},
    {"force", no_argument, NULL, 'f'},
    {"format", required_argument, NULL, 'm'},
    {0},
};

/* `expected` has each option with its value, up to a mistake, and then the operands. */
static void expect(const char *letters, const char *line, const char *expected)
{
    char words[128], *argv[16] = {"test"}, found[128] = "";
    int argc = 1, length = 0, option;
    snprintf(words, sizeof words, "%s", line);
    for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    optind = 0;
    while ((option = getopt_long(argc, argv, letters, options, NULL)) != -1 && option != '?')
        length += sprintf(found + length, "%c(%s)", option, optarg ? optarg : "");
    for (int i = optind; option == -1 && i < argc; i++)
        length += sprintf(found + length, " %s", argv[i]);
    sprintf(found + length, "%s", option == '?' ? "?" : "");
    assert_string_equal(found, expected);
}

static void options_come_in_any_form_and_place(void **state)
{
    (void)state;
    expect("fo:", "", "");
    expect("fo:", "a --size 1 b --size=2 - -o c -od -ffo e g", "s(1)s(2)o(c)o(d)f()f()o(e) a b - g");
    expect("fo:", "--sizes --forc --form --force --size=", "z()f()m(--force)s()");
    expect("fo:", "a -f -- -f b", "f() a -f b");
    expect("+f", "-f a -f --size", "f() a -f --size");
    expect("+f", "-- -- a", " -- a");
}

static void a_mistake_is_refused(void **state)
{
    (void)state;
    static const char *const lines[] = {"--for",    "--siz", "--colour", "--force=1",
                                        "a --size", "-x",    "-:",       "a -o"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        expect("fo:", lines[i], "?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_come_in_any_form_and_place),
        cmocka_unit_test(a_mistake_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
