/* Splits a command line into arguments, by the rules of Microsoft's C runtime. */
#ifndef COPPICE_OS_PROCESS_WINDOWS_COMMAND_LINE_H
#define COPPICE_OS_PROCESS_WINDOWS_COMMAND_LINE_H

#include <stdbool.h>

/* Copies the argument that `line` starts with to `argument`, which is as large as the line. Returns where the
 * next one starts, or the line's end. A program's name has no escapes. */
const char *command_line_next(const char *line, bool is_program, char *argument);

#endif
