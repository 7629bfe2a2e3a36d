#include "os/process/mapped_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

size_t os_file_size(FILE *file)
{
    struct stat status;
    return fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
}

void *os_file_map(FILE *file, size_t size, bool writable)
{
    void *bytes = mmap(NULL, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_PRIVATE, fileno(file), 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void os_file_unmap(void *bytes, size_t size)
{
    munmap(bytes, size);
}
