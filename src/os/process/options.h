/* getopt_long, which Windows lacks. */
#ifndef COPPICE_OS_PROCESS_OPTIONS_H
#define COPPICE_OS_PROCESS_OPTIONS_H

#ifndef _WIN32
#include <getopt.h>
#else
/* As much of it as the commands use: no optional arguments, and no `flag` or `index`. */
enum {
    no_argument,
    required_argument
};

struct option {
    const char *name;
    int has_arg;
    int *flag;
    int val;
};

extern char *optarg;
extern int optind;

int getopt_long(int argc, char **argv, const char *letters, const struct option *options, int *index);
#endif

#endif
