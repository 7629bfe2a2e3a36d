#include "os/process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int os_process_begin(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    return 0;
}

void os_process_exit(int status)
{
    _Exit(status);
}

int os_process_replace(const char *program, char *const argv[])
{
    execvp(program, argv);
    return errno;
}

bool os_stderr_is_terminal(void)
{
    return isatty(STDERR_FILENO);
}
