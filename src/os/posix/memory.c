#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise, pipe2 and syscall */
#include "os/memory.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The bytes go through a pipe, as the kernel answers a bad address with an error. It is called directly, or
 * an application's address sanitizer would object. */
size_t os_safe_copy(void *destination, const void *source)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return 0;
    const size_t on_next_page = (uintptr_t)source % OS_SAFE_COPY_SIZE,
                 on_this = OS_SAFE_COPY_SIZE - on_next_page;
    if (syscall(SYS_write, ends[1], source, on_this) == (long)on_this)
        syscall(SYS_write, ends[1], (const char *)source + on_this, on_next_page);
    const ssize_t copied = read(ends[0], destination, OS_SAFE_COPY_SIZE);
    close(ends[0]);
    close(ends[1]);
    return copied > 0 ? (size_t)copied : 0;
}

/* It is only advice, which kernels before Linux 5.14 refuse. */
void os_prefault(void *memory, size_t size)
{
    const int populate_write = 23; /* MADV_POPULATE_WRITE, which the headers of glibc 2.34 lack */
    const size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)memory - before, before + size, populate_write);
}
