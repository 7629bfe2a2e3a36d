#include "os/process/interrupt.h"

#include "os/file.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
#define SIGNAL_COUNT (sizeof(fatal_signals) / sizeof(fatal_signals[0]))

static pthread_t writer_thread;
static sigset_t old_mask;
static char partial_file[OS_PATH_MAX];

static void remove_and_raise(int number)
{
    /* A driver's thread may take the signal while the writer has it blocked. */
    if (!pthread_equal(pthread_self(), writer_thread)) {
        pthread_kill(writer_thread, number);
        return;
    }
    if (*partial_file)
        unlink(partial_file);
    signal(number, SIG_DFL);
    raise(number);
}

void os_interrupt_block(void)
{
    struct sigaction action = {.sa_handler = remove_and_raise, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaddset(&action.sa_mask, fatal_signals[i]);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, &old_mask);

    writer_thread = pthread_self();
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        struct sigaction old;
        if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

void os_interrupt_unblock(const char *path)
{
    snprintf(partial_file, sizeof(partial_file), "%s", path ? path : "");
    pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
}
