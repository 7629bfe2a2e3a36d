/* A second process with the same code. It is for POSIX only. */
#ifndef COPPICE_OS_PROCESS_CHILD_H
#define COPPICE_OS_PROCESS_CHILD_H

#include <stddef.h>

/* Both are 0 if the child succeeded. */
typedef struct OsChildExit {
    int status;
    int signal; /* that ended it */
} OsChildExit;

/* Calls `function` in a forked child and waits for it. If it succeeds, the `size` bytes that it wrote to
 * `result` are copied back: at most 512, which any pipe holds. The caller must have no other threads. Returns
 * 0, or an errno value. */
int os_process_call_in_child(void (*function)(const void *argument, void *result), const void *argument,
                             void *result, size_t size, OsChildExit *child_exit);

#endif
