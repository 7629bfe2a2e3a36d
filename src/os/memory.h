/* What ISO C cannot do with pages of memory. */
#ifndef COPPICE_OS_MEMORY_H
#define COPPICE_OS_MEMORY_H

#include <stddef.h>

enum {
    /* No page is smaller. */
    OS_SAFE_COPY_SIZE = 4096
};

/* Copies OS_SAFE_COPY_SIZE bytes, or those before the first unreadable page, and returns how many. */
size_t os_safe_copy(void *destination, const void *source);

/* Says that this memory is about to be written, so that its pages need not fault one by one. */
void os_prefault(void *memory, size_t size);

#endif
