/* Turns a crash in third-party code into an ordinary failure. It is for POSIX only. */
#ifndef COPPICE_OS_PROCESS_CRASH_GUARD_H
#define COPPICE_OS_PROCESS_CRASH_GUARD_H

/* Until os_crash_guard_end, a crash writes `message` to standard error and ends the process with `status`.
 * The message must last until then. Guards do not nest. */
void os_crash_guard_begin(const char *message, int status);
void os_crash_guard_end(void);

#endif
