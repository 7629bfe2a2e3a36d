/* What tests need of the operating system beyond src/os. */
#ifndef TESTS_SUPPORT_SYSTEM_H
#define TESTS_SUPPORT_SYSTEM_H

#include "os/environment.h"
#include "os/process/temporary_folder.h"

#ifdef _WIN32
#define ON_WINDOWS true
#define CACHE_VARIABLE "LOCALAPPDATA"
#else
#define ON_WINDOWS false
#define CACHE_VARIABLE "XDG_CACHE_HOME"
#endif

/* Counts the entries of a folder whose names end in `suffix`, and gives the path of one unless `path` is
 * null. */
size_t count_files(const char *folder, const char *suffix, char path[OS_PATH_MAX]);

typedef enum PageAccess {
    PAGES_UNREADABLE,
    PAGES_READ_ONLY,
} PageAccess;

size_t page_size(void);
/* Writable pages, or NULL. */
char *pages_allocate(size_t count);
bool pages_protect(char *first, size_t count, PageAccess access);
void pages_free(char *first, size_t count);

/* A function of the loaded library that holds `address`, or NULL. */
void (*library_function(const void *address, const char *name))(void);

/* Runs this program again, and returns its exit status, or -1. `output` gets its two streams, as a string. */
int run_this_program(const char *arguments, char *output, size_t capacity);

#endif
