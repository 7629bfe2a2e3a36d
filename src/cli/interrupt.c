#include "cli/interrupt.h"

#include "cli/command.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};

static pthread_t writer;
static sigset_t mask_before_hold;
static char unfinished[PATH_MAX];

static void remove_and_end(int number)
{
    /* A driver's thread may take the signal while the writer holds it off. */
    if (!pthread_equal(pthread_self(), writer)) {
        pthread_kill(writer, number);
        return;
    }
    if (*unfinished)
        unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

void interrupt_hold(void)
{
    struct sigaction action = {.sa_handler = remove_and_end, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        sigaddset(&action.sa_mask, fatal_signals[i]);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, &mask_before_hold);

    writer = pthread_self();
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        struct sigaction old;
        if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
}

void interrupt_removes(const char *path)
{
    snprintf(unfinished, sizeof(unfinished), "%s", path ? path : "");
    pthread_sigmask(SIG_SETMASK, &mask_before_hold, NULL);
}
