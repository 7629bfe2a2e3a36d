/* The process's own variables: each C runtime in it has a copy, which may be stale. */
#include "os/environment.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define SETTINGS_KEY L"Software\\Khronos\\Vulkan\\Settings"

enum {
    /* In UTF-16 units, with the terminator. */
    MAX_VALUE = 32768
};

const char *os_environment_get(const char *name)
{
    wchar_t *wide_name = win32_widen_copy(name), *wide = calloc(MAX_VALUE, sizeof *wide);
    const char *value = NULL;
    SetLastError(ERROR_SUCCESS); /* which alone tells an empty value from none */
    if (wide_name && wide &&
        (GetEnvironmentVariableW(wide_name, wide, MAX_VALUE) || GetLastError() == ERROR_SUCCESS))
        value = win32_narrow_interned(wide);
    free(wide_name);
    free(wide);
    return value;
}

int os_environment_set(const char *name, const char *value)
{
    wchar_t *wide_name = win32_widen_copy(name), *wide = value ? win32_widen_copy(value) : NULL;
    int error = ENOMEM;
    if (wide_name && (wide || !value))
        error =
            win32_check(SetEnvironmentVariableW(wide_name, wide) || GetLastError() == ERROR_ENVVAR_NOT_FOUND);
    free(wide_name);
    free(wide);
    return error;
}

void os_environment_visit(void (*visit)(const void *user, const char *entry), const void *user)
{
    wchar_t *block = GetEnvironmentStringsW();
    if (!block)
        return;
    for (const wchar_t *wide = block; *wide; wide += wcslen(wide) + 1) {
        char *entry = win32_narrow_copy(wide);
        if (!entry)
            continue;
        for (char *letter = entry; *letter && *letter != '='; letter++)
            if (*letter >= 'a' && *letter <= 'z')
                *letter = (char)(*letter - 'a' + 'A');
        visit(user, entry);
        free(entry);
    }
    FreeEnvironmentStringsW(block);
}

/* It has quotes or no spaces, and no escapes. */
const char *os_invocation_name(void)
{
    const wchar_t *line = GetCommandLineW();
    const bool quoted = *line == L'"';
    const size_t length = wcscspn(line + quoted, quoted ? L"\"" : L" \t");
    wchar_t wide[OS_PATH_MAX] = {0};
    wmemcpy(wide, line + quoted, length < OS_PATH_MAX ? length : 0);
    const char *name = win32_narrow_interned(wide);
    return name ? name : "";
}

/* We write there, so a relative path is ignored. */
bool os_user_cache_folder(char path[OS_PATH_MAX])
{
    const char *folder = os_environment_get("LOCALAPPDATA");
    return folder && *folder && (strncmp(folder + 1, ":\\", 2) == 0 || strncmp(folder, "\\\\", 2) == 0) &&
           snprintf(path, OS_PATH_MAX, "%s", folder) < OS_PATH_MAX;
}

bool os_user_data_folder(char path[OS_PATH_MAX])
{
    return os_user_cache_folder(path);
}

/* Each value's name is a path, which is in use if the value is 0. */
static bool find_settings_file(HKEY hive, char path[OS_PATH_MAX])
{
    HKEY key;
    if (RegOpenKeyExW(hive, SETTINGS_KEY, 0, KEY_QUERY_VALUE, &key) != ERROR_SUCCESS)
        return false;
    bool found = false;
    LSTATUS status = ERROR_SUCCESS;
    for (DWORD i = 0; !found && (status == ERROR_SUCCESS || status == ERROR_MORE_DATA); i++) {
        wchar_t name[OS_PATH_MAX];
        DWORD length = OS_PATH_MAX, type, value, size = sizeof value;
        status = RegEnumValueW(key, i, name, &length, NULL, &type, (BYTE *)&value, &size);
        found = status == ERROR_SUCCESS && type == REG_DWORD && value == 0 && win32_narrow(name, path) == 0 &&
                os_path_type(path) == OS_PATH_FILE;
    }
    RegCloseKey(key);
    return found;
}

bool os_configurator_settings_file(char path[OS_PATH_MAX])
{
    return find_settings_file(HKEY_LOCAL_MACHINE, path) || find_settings_file(HKEY_CURRENT_USER, path);
}
