#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for gettid */
#include "os/exit.h"

#include <stdlib.h>
#include <unistd.h>

/* This is how C++ registers the destructor of a thread_local. It keeps the library loaded until then. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern char __dso_handle[];
/* NOLINTEND(bugprone-reserved-identifier) */

static void (*at_main_thread_exit)(void);
static void (*_Atomic at_unload)(void);

static void end_main_thread(void *unused)
{
    (void)unused;
    at_main_thread_exit();
}

/* Statics that a driver's compiler constructs later are destroyed before our atexit handler runs. Only the
 * destructors of the exiting thread come before them all, and only the main thread's end is the program's. */
bool os_before_exit(void (*function)(void))
{
    if (atexit(function) != 0)
        return false;
    if (gettid() == getpid() && !at_main_thread_exit &&
        __cxa_thread_atexit_impl(end_main_thread, NULL, __dso_handle) == 0)
        at_main_thread_exit = function;
    return true;
}

__attribute__((destructor)) static void unload(void)
{
    if (at_unload)
        at_unload();
}

void os_at_unload(void (*function)(void))
{
    at_unload = function;
}
