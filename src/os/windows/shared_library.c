#include "os/shared_library.h"

#include "os/windows/win32.h"

static HMODULE find_module(const void *address, DWORD flags)
{
    HMODULE module;
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &module) ? module
                                                                                                : NULL;
}

const char *os_shared_library_path(const void *address)
{
    HMODULE module = find_module(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    wchar_t wide[OS_PATH_MAX];
    const char *path =
        module && GetModuleFileNameW(module, wide, OS_PATH_MAX) ? win32_narrow_interned(wide) : NULL;
    return path ? path : "";
}

void os_shared_library_pin(const void *address)
{
    find_module(address, GET_MODULE_HANDLE_EX_FLAG_PIN);
}
