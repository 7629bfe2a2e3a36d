/* Errors, allocation and options for the three programs. Each owns its process, so a failure prints one line
 * and ends it. */
#ifndef COPPICE_CLI_COMMON_COMMAND_H
#define COPPICE_CLI_COMMON_COMMAND_H

#include "os/compiler.h"
#include "os/process/options.h"

#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum {
    STATUS_FAILURE = 1,
    STATUS_USAGE = 2,
};

OS_PRINTF(1, 2) _Noreturn void fail(const char *format, ...);
OS_PRINTF(1, 2) _Noreturn void fail_usage(const char *format, ...);

/* Zeroed, and never null. */
OS_RETURNS_NONNULL void *allocate(size_t count, size_t size);

OS_RETURNS_NONNULL char *duplicate(const char *text);

/* Returns the array, with room for one more element after `count`. */
OS_RETURNS_NONNULL void *grow(void *array, uint32_t count, uint32_t *capacity, size_t element_size);

/* Every `main` returns through this. Returns `status`, or fails if standard output could not be written. */
int finish_command(int status);

/* getopt_long, except that it prints `help` for option 'h' and ends the process there or at a mistake. */
int next_option(int argc, char **argv, const char *letters, const struct option *options, const char *help);

/* The one operand left after the options, or null. */
const char *optional_operand(int argc, char **argv);

/* The value of an option that takes a whole number from 1 to `most`. */
uint32_t parse_count(const char *option, const char *text, uint32_t most);

#endif
