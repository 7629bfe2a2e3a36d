#include "os/memory.h"

#include "os/windows/win32.h"

#include <stdint.h>

/* Reading a guard page, even so, would disarm it. */
static bool is_readable(const void *address)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.State == MEM_COMMIT &&
           !(region.Protect & (PAGE_GUARD | PAGE_NOACCESS));
}

/* Not memcpy: another thread may free the page meanwhile. */
static bool try_copy(void *destination, const void *source, size_t size)
{
    return is_readable(source) && is_readable((const char *)source + size - 1) &&
           ReadProcessMemory(GetCurrentProcess(), source, destination, size, NULL);
}

size_t os_safe_copy(void *destination, const void *source)
{
    const size_t on_this_page = OS_SAFE_COPY_SIZE - (uintptr_t)source % OS_SAFE_COPY_SIZE;
    if (try_copy(destination, source, OS_SAFE_COPY_SIZE))
        return OS_SAFE_COPY_SIZE;
    return try_copy(destination, source, on_this_page) ? on_this_page : 0;
}

/* PrefetchVirtualMemory only reads ahead from disk. */
void os_prefault(void *memory, size_t size)
{
    (void)memory, (void)size;
}
