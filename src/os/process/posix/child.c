#include "os/process/child.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int collect_child(pid_t child, int pipe_end, void *result, size_t size, OsChildExit *child_exit)
{
    int status;
    if (waitpid(child, &status, 0) < 0)
        return errno;
    *child_exit = WIFSIGNALED(status) ? (OsChildExit){.signal = WTERMSIG(status)}
                                      : (OsChildExit){.status = WEXITSTATUS(status)};
    return status == 0 && read(pipe_end, result, size) < 0 ? errno : 0;
}

int os_process_call_in_child(void (*function)(const void *argument, void *result), const void *argument,
                             void *result, size_t size, OsChildExit *child_exit)
{
    int ends[2];
    if (pipe(ends) != 0)
        return errno;
    const pid_t child = fork();
    if (child == 0) {
        function(argument, result);
        _exit(write(ends[1], result, size) == (ssize_t)size ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    const int error = child < 0 ? errno : collect_child(child, ends[0], result, size, child_exit);
    close(ends[0]);
    close(ends[1]);
    return error;
}
