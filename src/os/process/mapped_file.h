/* Maps an open file into memory. */
#ifndef COPPICE_OS_PROCESS_MAPPED_FILE_H
#define COPPICE_OS_PROCESS_MAPPED_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* 0 for what has no size, such as a pipe. */
size_t os_file_size(FILE *file);

/* The first `size` bytes, which must be at least one, or NULL with the cause in errno. The mapping outlives
 * the stream, and writes to it do not reach the file. */
void *os_file_map(FILE *file, size_t size, bool writable);
void os_file_unmap(void *bytes, size_t size);

#endif
