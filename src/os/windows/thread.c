#include "os/thread.h"

#include "os/windows/win32.h"

#include <process.h>

enum {
    /* As on Linux, since a driver's compiler runs on it. The default is the program's, often 1 MiB. */
    STACK_SIZE = 8 << 20
};

_Static_assert(sizeof(SRWLOCK) == sizeof(OsNativeMutex) &&
                   sizeof(CONDITION_VARIABLE) == sizeof(OsNativeCondition),
               "thread.h stands in for windows.h");

void os_mutex_lock(OsMutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)&mutex->native);
}

bool os_mutex_try_lock(OsMutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)&mutex->native);
}

void os_mutex_unlock(OsMutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&mutex->native);
}

void os_condition_wait(OsCondition *condition, OsMutex *mutex)
{
    SleepConditionVariableSRW((CONDITION_VARIABLE *)&condition->native, (SRWLOCK *)&mutex->native, INFINITE,
                              0);
}

void os_condition_broadcast(OsCondition *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)&condition->native);
}

static unsigned __stdcall run_thread(void *argument)
{
    const OsThread *thread = argument;
    thread->function(thread->argument);
    return 0;
}

bool os_thread_start(OsThread *thread, void (*function)(void *argument), void *argument)
{
    thread->function = function;
    thread->argument = argument;
    thread->native =
        (HANDLE)_beginthreadex(NULL, STACK_SIZE, run_thread, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->native;
}

void os_thread_join(OsThread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

uint32_t os_cpu_count(void)
{
    DWORD_PTR allowed, all;
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) || !allowed)
        return 1;
    uint32_t count = 0;
    for (; allowed; allowed &= allowed - 1)
        count++;
    return count;
}

uint32_t os_process_id(void)
{
    return GetCurrentProcessId();
}
