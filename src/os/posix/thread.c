#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_getaffinity */
#include "os/thread.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

void os_mutex_lock(OsMutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

bool os_mutex_try_lock(OsMutex *mutex)
{
    return pthread_mutex_trylock(&mutex->native) == 0;
}

void os_mutex_unlock(OsMutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

void os_condition_wait(OsCondition *condition, OsMutex *mutex)
{
    pthread_cond_wait(&condition->native, &mutex->native);
}

void os_condition_broadcast(OsCondition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

static void *run_thread(void *argument)
{
    const OsThread *thread = argument;
    thread->function(thread->argument);
    return NULL;
}

/* A thread inherits its creator's signal mask. */
bool os_thread_start(OsThread *thread, void (*function)(void *argument), void *argument)
{
    thread->function = function;
    thread->argument = argument;
    sigset_t all, before;
    sigfillset(&all);
    if (pthread_sigmask(SIG_SETMASK, &all, &before) != 0)
        return false;
    const bool started = pthread_create(&thread->native, NULL, run_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void os_thread_join(OsThread *thread)
{
    pthread_join(thread->native, NULL);
}

uint32_t os_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

uint32_t os_process_id(void)
{
    return (uint32_t)getpid();
}
