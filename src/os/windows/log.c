#include "os/log.h"

#include "os/environment.h"
#include "os/shared_library.h"
#include "os/thread.h"
#include "os/windows/win32.h"

#include <stdarg.h>
#include <string.h>
#include <wchar.h>

static FILE *create_log_file(void)
{
    char cache[OS_PATH_MAX], program[OS_PATH_MAX], path[OS_PATH_MAX];
    if (!os_user_cache_folder(cache) || os_executable_path(program) != 0 ||
        snprintf(path, sizeof path, "%s\\coppice", cache) >= OS_PATH_MAX ||
        os_folder_create_private(path) != 0 ||
        snprintf(path, sizeof path, "%s\\coppice\\%s.log", cache, os_path_file_name(program)) >= OS_PATH_MAX)
        return NULL;
    return os_file_create(path);
}

static void write_to_log_file(const char *text)
{
    static OsMutex lock = OS_MUTEX_INIT;
    static FILE *file;
    /* Or the next instance would load us anew, and empty the file. */
    os_shared_library_pin(&lock);
    os_mutex_lock(&lock);
    if (!file)
        file = create_log_file();
    if (file) {
        fputs(text, file);
        fflush(file);
    }
    os_mutex_unlock(&lock);
}

/* Not through stderr: the program may have another C runtime, and a console has a code page of its own. */
void os_log(const char *format, ...)
{
    char text[OS_PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    wchar_t wide[OS_PATH_MAX] = {0};
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, OS_PATH_MAX);
    OutputDebugStringW(wide);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD written;
    if (!WriteConsoleW(errors, wide, (DWORD)wcslen(wide), &written, NULL) &&
        !WriteFile(errors, text, (DWORD)strlen(text), &written, NULL))
        write_to_log_file(text);
}
