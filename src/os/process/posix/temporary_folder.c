#include "os/process/temporary_folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>

/* A deeper tree is still removed, only more slowly. */
#define MAX_OPEN_FOLDERS 8

int os_temporary_folder_create(char path[OS_PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    if (snprintf(path, OS_PATH_MAX, "%s/coppice-XXXXXX", parent && *parent ? parent : "/tmp") >= OS_PATH_MAX)
        return ENAMETOOLONG;
    return mkdtemp(path) ? 0 : errno;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

int os_temporary_folder_remove(const char *path)
{
    return nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ? 0 : errno;
}
