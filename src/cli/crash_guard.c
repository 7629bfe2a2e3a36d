#include "cli/crash_guard.h"

#include "cli/command.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int crash_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};

static struct sigaction old_actions[LENGTH(crash_signals)];
static stack_t old_stack;
static char message[PATH_MAX + 128];

static void report_crash(int number)
{
    (void)number;
    ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    _Exit(STATUS_FAILURE);
}

void crash_guard_begin(const char *path)
{
    snprintf(message, sizeof(message), "coppice: %s: Assimp crashed on the file, which may be damaged\n",
             path);

    /* Nodes that contain themselves overflow the stack. */
    static char spare_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof(spare_stack)}, &old_stack);
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < LENGTH(crash_signals); i++)
        sigaction(crash_signals[i], &action, &old_actions[i]);
}

void crash_guard_end(void)
{
    for (size_t i = 0; i < LENGTH(crash_signals); i++)
        sigaction(crash_signals[i], &old_actions[i], NULL);
    sigaltstack(&old_stack, NULL);
}
