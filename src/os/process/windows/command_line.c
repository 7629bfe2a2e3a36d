#include "os/process/windows/command_line.h"

#include <string.h>

#define BLANKS " \t"

const char *command_line_next(const char *line, bool is_program, char *argument)
{
    for (bool quoted = false; *line && (quoted || !strchr(BLANKS, *line)); line++) {
        /* Only before a quote do backslashes escape: each other, and with one left over the quote. */
        const size_t backslashes = is_program ? 0 : strspn(line, "\\");
        if (line[backslashes] != '"') {
            *argument++ = *line;
            continue;
        }
        memset(argument, '\\', backslashes / 2);
        argument += backslashes / 2;
        line += backslashes;
        const bool is_escaped = backslashes % 2,
                   is_doubled = !is_escaped && !is_program && quoted && line[1] == '"';
        line += is_doubled;
        if (is_escaped || is_doubled)
            *argument++ = '"';
        else
            quoted = !quoted;
    }
    *argument = '\0';
    return line + strspn(line, BLANKS);
}
