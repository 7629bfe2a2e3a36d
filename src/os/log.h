/* The layer's log. */
#ifndef COPPICE_OS_LOG_H
#define COPPICE_OS_LOG_H

#include "os/compiler.h"

/* Writes to standard error. On Windows it also goes to the debugger; and if the program has no standard
 * error, to coppice\PROGRAM.log in the user's cache folder. */
OS_PRINTF(1, 2) void os_log(const char *format, ...);

#endif
