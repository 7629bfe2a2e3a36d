#include "os/windows/win32.h"
#include "support/system.h"

size_t page_size(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwPageSize;
}

char *pages_allocate(size_t count)
{
    return VirtualAlloc(NULL, count * page_size(), MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
}

bool pages_protect(char *first, size_t count, PageAccess access)
{
    return VirtualProtect(first, count * page_size(),
                          access == PAGES_READ_ONLY ? PAGE_READONLY : PAGE_NOACCESS, &(DWORD){0});
}

void pages_free(char *first, size_t count)
{
    (void)count;
    VirtualFree(first, 0, MEM_RELEASE);
}

void (*library_function(const void *address, const char *name))(void)
{
    const DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    return GetModuleHandleExW(flags, address, &module) ? (void (*)(void))GetProcAddress(module, name) : NULL;
}
