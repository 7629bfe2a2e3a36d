#include "os/process/mapped_file.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <io.h>

static HANDLE handle_of(FILE *file)
{
    return (HANDLE)_get_osfhandle(_fileno(file));
}

size_t os_file_size(FILE *file)
{
    LARGE_INTEGER size;
    return GetFileType(handle_of(file)) == FILE_TYPE_DISK && GetFileSizeEx(handle_of(file), &size)
               ? (size_t)size.QuadPart
               : 0;
}

void *os_file_map(FILE *file, size_t size, bool writable)
{
    HANDLE mapping = CreateFileMappingW(handle_of(file), NULL, PAGE_READONLY, 0, 0, NULL);
    void *bytes =
        mapping ? MapViewOfFile(mapping, writable ? FILE_MAP_COPY : FILE_MAP_READ, 0, 0, size) : NULL;
    errno = win32_check(bytes);
    if (mapping)
        CloseHandle(mapping);
    return bytes;
}

void os_file_unmap(void *bytes, size_t size)
{
    (void)size;
    UnmapViewOfFile(bytes);
}
