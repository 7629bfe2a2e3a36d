#include "os/process/process.h"

#include "os/process/windows/command_line.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* For each of main's arguments, the command line from there on. */
static const char **rests_of_line;
static size_t argument_count;
static UINT console_code_page;

/* The console outlives us. */
static void restore_console(void)
{
    if (console_code_page)
        SetConsoleOutputCP(console_code_page);
}

static BOOL WINAPI restore_console_on_interrupt(DWORD event)
{
    (void)event;
    restore_console();
    return FALSE;
}

int os_process_begin(int *argc, char ***argv)
{
    static char *line, *text, **arguments;
    line = win32_narrow_copy(GetCommandLineW());
    const size_t size = line ? strlen(line) + 1 : 1;
    text = malloc(size);
    arguments = calloc(size, sizeof *arguments);
    rests_of_line = calloc(size, sizeof *rests_of_line);
    if (!line || !text || !arguments || !rests_of_line || atexit(restore_console) != 0)
        return ENOMEM;
    char *argument = text;
    for (const char *rest = line; *rest; argument += strlen(argument) + 1) {
        rests_of_line[argument_count] = rest;
        rest = command_line_next(rest, argument_count == 0, argument);
        arguments[argument_count++] = argument;
    }
    *argc = (int)argument_count;
    *argv = arguments;

    console_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    return win32_check(SetConsoleCtrlHandler(restore_console_on_interrupt, TRUE));
}

/* _Exit would still detach each DLL, a driver's too. */
void os_process_exit(int status)
{
    fflush(stderr);
    restore_console();
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    abort();
}

/* The console sends Ctrl-C to the child too, which decides what it means. */
static BOOL WINAPI leave_to_child(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

/* So that killing us kills the program. What that starts is left out, as a game outlives its own launcher. If
 * a job that we are in forbids this, the program runs all the same. */
static void tie_to_this_process(HANDLE child)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_BREAKAWAY_OK |
                                                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job && SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(job, child);
}

/* The program gets its part of the command line as it was typed, since many games split it in their own way.
 */
int os_process_replace(const char *program, char *const argv[])
{
    size_t count = 0;
    while (argv[count])
        count++;
    if (program != argv[0] || count > argument_count)
        return EINVAL;
    wchar_t *line = win32_widen_copy(rests_of_line[argument_count - count]);
    if (!line)
        return ENOMEM;

    restore_console();
    console_code_page = 0;
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                            .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child = {0};
    const int error = win32_check(
        SetConsoleCtrlHandler(leave_to_child, TRUE) &&
        CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, &child));
    free(line);
    if (error)
        return error;
    tie_to_this_process(child.hProcess);
    DWORD status = EXIT_FAILURE;
    if (ResumeThread(child.hThread) != (DWORD)-1 &&
        WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0)
        GetExitCodeProcess(child.hProcess, &status);
    os_process_exit((int)status);
}

bool os_stderr_is_terminal(void)
{
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}
