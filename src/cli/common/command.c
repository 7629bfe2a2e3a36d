#include "cli/common/command.h"

#include "os/process/process.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

OS_PRINTF(1, 0) static void print_error(const char *format, va_list arguments)
{
    fputs("coppice: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    /* Exit handlers would unload a driver whose threads are still at work. */
    os_process_exit(STATUS_FAILURE);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    os_process_exit(STATUS_USAGE);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

char *duplicate(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(allocate(size, 1), text, size);
}

void *grow(void *array, uint32_t count, uint32_t *capacity, size_t element_size)
{
    if (count < *capacity)
        return array;
    if (count > UINT32_MAX / 2)
        fail("the scene is too large");
    *capacity = count ? 2 * count : 256;
    void *grown = realloc(array, *capacity * element_size);
    if (!grown)
        fail("out of memory");
    return grown;
}

int finish_command(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("standard output: %s", strerror(errno));
    return status;
}

int next_option(int argc, char **argv, const char *letters, const struct option *options, const char *help)
{
    int option = getopt_long(argc, argv, letters, options, NULL);
    if (option == '?') /* getopt_long has said why */
        exit(STATUS_USAGE);
    if (option == 'h') {
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    }
    return option;
}

const char *optional_operand(int argc, char **argv)
{
    if (argc - optind > 1)
        fail_usage("unexpected argument '%s'", argv[optind + 1]);
    return argv[optind];
}

uint32_t parse_count(const char *option, const char *text, uint32_t most)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < 1 || value > most)
        fail_usage("%s takes a whole number from 1 to %u, not '%s'", option, most, text);
    return (uint32_t)value;
}
