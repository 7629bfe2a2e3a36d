#include "os/process/folder_list.h"

#include <dirent.h>
#include <errno.h>
#include <stddef.h>

int os_folder_list(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    for (;;) {
        errno = 0; /* which alone tells a failure from the end */
        const struct dirent *entry = readdir(folder);
        if (!entry)
            break;
        visit(user, entry->d_name);
    }
    const int error = errno;
    closedir(folder);
    return error;
}
