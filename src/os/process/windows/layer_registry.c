#include "os/process/layer_registry.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <string.h>
#include <wchar.h>

#define VULKAN_KEY L"Software\\Khronos\\Vulkan\\"

static HKEY hive_of(OsLayerList list)
{
    return list.for_all_users ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER;
}

static const wchar_t *key_of(OsLayerList list)
{
    return list.is_implicit ? VULKAN_KEY L"ImplicitLayers" : VULKAN_KEY L"ExplicitLayers";
}

static bool is_ascii(const wchar_t *text)
{
    while (*text && *text < 0x80)
        text++;
    return !*text;
}

static int make_ascii_path(const char *folder, const char *file_name, wchar_t wide[OS_PATH_MAX])
{
    char path[OS_PATH_MAX];
    int error = win32_widen(folder, wide);
    if (!error && !is_ascii(wide))
        error = win32_check(GetShortPathNameW(wide, wide, OS_PATH_MAX));
    if (!error)
        error = is_ascii(wide) ? win32_narrow(wide, path) : EILSEQ;
    if (error)
        return error;
    const size_t length = strlen(path);
    return (size_t)snprintf(path + length, sizeof path - length, "\\%s", file_name) < sizeof path - length
               ? win32_widen(path, wide)
               : ENAMETOOLONG;
}

/* Each value's name is a path. */
static int remove_values(HKEY key, const char *file_name, const wchar_t *kept, unsigned *count)
{
    for (DWORD i = 0;;) {
        wchar_t wide[OS_PATH_MAX];
        char path[OS_PATH_MAX];
        DWORD length = OS_PATH_MAX;
        LSTATUS status = RegEnumValueW(key, i++, wide, &length, NULL, NULL, NULL, NULL);
        if (status == ERROR_SUCCESS && _wcsicmp(wide, kept) != 0 && win32_narrow(wide, path) == 0 &&
            _stricmp(os_path_file_name(path), file_name) == 0) {
            status = RegDeleteValueW(key, wide);
            ++*count;
            i = 0; /* The rest may have moved. */
        }
        if (status != ERROR_SUCCESS && status != ERROR_MORE_DATA)
            return status == ERROR_NO_MORE_ITEMS ? 0 : win32_error((DWORD)status);
    }
}

int os_layer_list_add(OsLayerList list, const char *folder, const char *file_name)
{
    wchar_t path[OS_PATH_MAX];
    HKEY key;
    int error = make_ascii_path(folder, file_name, path);
    if (!error)
        error = win32_error((DWORD)RegCreateKeyExW(hive_of(list), key_of(list), 0, NULL, 0,
                                                   KEY_QUERY_VALUE | KEY_SET_VALUE, NULL, &key, NULL));
    if (error)
        return error;
    const DWORD enabled = 0;
    error =
        win32_error((DWORD)RegSetValueExW(key, path, 0, REG_DWORD, (const BYTE *)&enabled, sizeof enabled));
    if (!error)
        error = remove_values(key, file_name, path, &(unsigned){0});
    RegCloseKey(key);
    return error;
}

int os_layer_list_remove(OsLayerList list, const char *file_name)
{
    HKEY key;
    int error = win32_error(
        (DWORD)RegOpenKeyExW(hive_of(list), key_of(list), 0, KEY_QUERY_VALUE | KEY_SET_VALUE, &key));
    if (error)
        return error;
    unsigned count = 0;
    error = remove_values(key, file_name, L"", &count);
    RegCloseKey(key);
    return error || count ? error : ENOENT;
}
