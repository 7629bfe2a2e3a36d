#include "os/process/folder_list.h"

#include "os/windows/win32.h"

#include <errno.h>

int os_folder_list(const char *path, void (*visit)(void *user, const char *name), void *user)
{
    char text[OS_PATH_MAX];
    wchar_t pattern[OS_PATH_MAX];
    int error = snprintf(text, sizeof text, "%s\\*", path) < OS_PATH_MAX ? win32_widen_path(text, pattern)
                                                                         : ENAMETOOLONG;
    if (error)
        return error;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return win32_check(GetLastError() == ERROR_FILE_NOT_FOUND); /* An empty drive has no "." either. */
    do {
        error = win32_narrow(entry.cFileName, text);
        if (!error)
            visit(user, text);
    } while (!error && FindNextFileW(search, &entry));
    if (!error)
        error = win32_check(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(search);
    return error;
}
