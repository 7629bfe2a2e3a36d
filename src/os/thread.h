/* Threads and their synchronization. The members of these structs are for src/os alone. */
#ifndef COPPICE_OS_THREAD_H
#define COPPICE_OS_THREAD_H

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#ifdef _WIN32
/* Each is the size of a pointer there, so nobody need include windows.h. */
typedef void *OsNativeMutex, *OsNativeCondition, *OsNativeThread;
#define OS_MUTEX_INIT {0}
#define OS_CONDITION_INIT {0}
#else
#include <pthread.h>
typedef pthread_mutex_t OsNativeMutex;
typedef pthread_cond_t OsNativeCondition;
typedef pthread_t OsNativeThread;
#define OS_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define OS_CONDITION_INIT {PTHREAD_COND_INITIALIZER}
#endif
/* clang-format on */

/* Mutexes and conditions are set up by their initializers, and need no destroying. */
typedef struct OsMutex {
    OsNativeMutex native;
} OsMutex;
typedef struct OsCondition {
    OsNativeCondition native;
} OsCondition;

/* A mutex is not recursive. */
void os_mutex_lock(OsMutex *mutex);
bool os_mutex_try_lock(OsMutex *mutex);
void os_mutex_unlock(OsMutex *mutex);

/* It may wake without a broadcast. */
void os_condition_wait(OsCondition *condition, OsMutex *mutex);
void os_condition_broadcast(OsCondition *condition);

/* It must not move until it has been joined. */
typedef struct OsThread {
    OsNativeThread native;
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

#endif
