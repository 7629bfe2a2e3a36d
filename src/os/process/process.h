/* This process, and the program that replaces it. Each int result is 0, or an errno value. */
#ifndef COPPICE_OS_PROCESS_PROCESS_H
#define COPPICE_OS_PROCESS_PROCESS_H

#include <stdbool.h>

/* The first call of `main`. On Windows it makes the arguments UTF-8, and the console too until the process
 * ends. */
int os_process_begin(int *argc, char ***argv);

/* Runs no exit handler. */
_Noreturn void os_process_exit(int status);

/* Runs a program in place of this one, so that the exit status, the signals and Ctrl-C are its own. A name
 * with no slash is looked up in PATH. `argv` must be the end of main's, and on Windows `program` must be
 * argv[0]. Returns only if it fails. */
int os_process_replace(const char *program, char *const argv[]);

bool os_stderr_is_terminal(void);

#endif
