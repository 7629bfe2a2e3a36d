/* Starts programs and child processes. Each int result is 0, or an errno value. */
#ifndef COPPICE_OS_PROCESS_PROCESS_H
#define COPPICE_OS_PROCESS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* Runs a program in place of this one, so that the exit status and the signals are its own. A name with no
 * slash is looked up in PATH. Returns only if it fails. */
int os_process_replace(const char *program, char *const argv[]);

/* Both are 0 if the child succeeded. */
typedef struct OsChildExit {
    int status;
    int signal; /* that ended it */
} OsChildExit;

/* Calls `function` in a forked child and waits for it. If it succeeds, the `size` bytes that it wrote to
 * `result` are copied back: at most 512, which any pipe holds. The caller must have no other threads. */
int os_process_call_in_child(void (*function)(const void *argument, void *result), const void *argument,
                             void *result, size_t size, OsChildExit *child_exit);

bool os_stderr_is_terminal(void);

#endif
