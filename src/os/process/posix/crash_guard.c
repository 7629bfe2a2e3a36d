#include "os/process/crash_guard.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const int crash_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
#define SIGNAL_COUNT (sizeof(crash_signals) / sizeof(crash_signals[0]))

static struct sigaction old_actions[SIGNAL_COUNT];
static stack_t old_stack;
static const char *crash_message;
static int crash_status;

static void report_crash(int number)
{
    (void)number;
    ssize_t written = write(STDERR_FILENO, crash_message, strlen(crash_message));
    (void)written;
    _Exit(crash_status);
}

void os_crash_guard_begin(const char *message, int status)
{
    crash_message = message;
    crash_status = status;

    /* The crash may be a stack overflow, so the handler needs a stack of its own. */
    static char handler_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof(handler_stack)}, &old_stack);
    struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(crash_signals[i], &action, &old_actions[i]);
}

void os_crash_guard_end(void)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(crash_signals[i], &old_actions[i], NULL);
    sigaltstack(&old_stack, NULL);
}
