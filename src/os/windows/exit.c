#include "os/exit.h"

#include "os/shared_library.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool registered;

bool os_before_exit(void (*function)(void))
{
    (void)function;
    os_shared_library_pin(&registered);
    return true;
}

/* A DLL has a list of handlers of its own, which runs when it is detached. */
void os_at_unload(void (*function)(void))
{
    if (!atomic_exchange(&registered, true))
        registered = atexit(function) == 0;
}
