#include "os/process/temporary_folder.h"

#include "os/process/folder_list.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <string.h>

int os_temporary_folder_create(char path[OS_PATH_MAX])
{
    char parent[OS_PATH_MAX];
    wchar_t wide[OS_PATH_MAX];
    *path = '\0';
    int error = GetTempPathW(OS_PATH_MAX, wide) ? win32_narrow(wide, parent) : ENOENT;
    for (unsigned serial = 0; !error || error == EEXIST; serial++) {
        if (snprintf(path, OS_PATH_MAX, "%scoppice-%lu-%u", parent, GetCurrentProcessId(), serial) >=
            OS_PATH_MAX)
            return ENAMETOOLONG;
        error = win32_widen_path(path, wide);
        if (!error && !(error = win32_check(CreateDirectoryW(wide, NULL))))
            break;
    }
    return error;
}

/* If it fails, so does the removal of the folder. */
static void remove_entry(void *folder, const char *name)
{
    char path[OS_PATH_MAX];
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
        snprintf(path, sizeof path, "%s\\%s", (const char *)folder, name) < OS_PATH_MAX)
        os_temporary_folder_remove(path);
}

int os_temporary_folder_remove(const char *path)
{
    wchar_t wide[OS_PATH_MAX];
    int error = win32_widen_path(path, wide);
    if (error)
        return error;
    const DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return os_file_remove(path);
    if (!(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        error = os_folder_list(path, remove_entry, (void *)path);
    return error ? error : win32_check(RemoveDirectoryW(wide));
}
