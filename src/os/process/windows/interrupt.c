#include "os/process/interrupt.h"

#include "os/thread.h"
#include "os/windows/win32.h"

static OsMutex lock = OS_MUTEX_INIT;
static char partial_file[OS_PATH_MAX];

/* It has a thread of its own, and keeps the lock until the next handler has ended the process. */
static BOOL WINAPI remove_partial_file(DWORD event)
{
    (void)event;
    os_mutex_lock(&lock);
    if (*partial_file)
        os_file_remove(partial_file);
    return FALSE;
}

void os_interrupt_block(void)
{
    static bool has_handler;
    os_mutex_lock(&lock);
    if (!has_handler)
        has_handler = SetConsoleCtrlHandler(remove_partial_file, TRUE);
}

void os_interrupt_unblock(const char *path)
{
    snprintf(partial_file, sizeof(partial_file), "%s", path ? path : "");
    os_mutex_unlock(&lock);
}
