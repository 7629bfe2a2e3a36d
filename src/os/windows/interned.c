/* POSIX hands out strings that it owns. Here they must be converted first, so we own them. */
#include "os/thread.h"
#include "os/windows/win32.h"

#include <stdlib.h>
#include <string.h>

typedef struct Interned {
    struct Interned *next;
    char *text;
} Interned;

static OsMutex lock = OS_MUTEX_INIT;
static Interned *all;

static void free_all(void)
{
    for (Interned *entry; (entry = all); free(entry)) {
        all = entry->next;
        free(entry->text);
    }
}

static Interned *add(char *text)
{
    Interned *entry = all || atexit(free_all) == 0 ? malloc(sizeof *entry) : NULL;
    if (entry) {
        *entry = (Interned){all, text};
        all = entry;
    }
    return entry;
}

const char *win32_narrow_interned(const wchar_t *wide)
{
    char *text = win32_narrow_copy(wide);
    if (!text)
        return NULL;
    os_mutex_lock(&lock);
    Interned *entry = all;
    while (entry && strcmp(entry->text, text) != 0)
        entry = entry->next;
    if (!entry)
        entry = add(text);
    os_mutex_unlock(&lock);
    if (!entry || entry->text != text)
        free(text);
    return entry ? entry->text : NULL;
}
