/* Threads and their synchronization. The members of these structs are for src/os alone. */
#ifndef COPPICE_OS_THREAD_H
#define COPPICE_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Mutexes, conditions and once-flags are set up by their initializers, and need no destroying. */
typedef struct OsMutex {
    pthread_mutex_t native;
} OsMutex;
typedef struct OsCondition {
    pthread_cond_t native;
} OsCondition;
typedef struct OsOnce {
    pthread_once_t native;
} OsOnce;

/* clang-format off */
#define OS_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define OS_CONDITION_INIT {PTHREAD_COND_INITIALIZER}
#define OS_ONCE_INIT {PTHREAD_ONCE_INIT}
/* clang-format on */

/* A mutex is not recursive. */
void os_mutex_lock(OsMutex *mutex);
bool os_mutex_try_lock(OsMutex *mutex);
void os_mutex_unlock(OsMutex *mutex);

/* It may wake without a broadcast. */
void os_condition_wait(OsCondition *condition, OsMutex *mutex);
void os_condition_broadcast(OsCondition *condition);

void os_once(OsOnce *once, void (*function)(void));

/* It must not move until it has been joined. */
typedef struct OsThread {
    pthread_t native;
    void (*function)(void *argument);
    void *argument;
} OsThread;

/* The new thread receives none of the process's signals. */
bool os_thread_start(OsThread *thread, void (*function)(void *argument), void *argument);
void os_thread_join(OsThread *thread);

/* The CPUs that this thread may run on: at least 1. */
uint32_t os_cpu_count(void);

/* Never 0. It tells a forked child, which has none of its parent's other threads, from that parent. */
uint32_t os_process_id(void);

bool os_is_main_thread(void);

/* Calls `function` with NULL when this thread ends. If it ends by calling exit, that is before every atexit
 * handler and static destructor. Our shared library stays loaded until then. */
bool os_at_thread_exit(void (*function)(void *unused));

#endif
