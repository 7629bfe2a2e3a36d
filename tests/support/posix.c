#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "os/shared_library.h"
#include "support/system.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

char *pages_allocate(size_t count)
{
    char *first = mmap(NULL, count * page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return first == MAP_FAILED ? NULL : first;
}

bool pages_protect(char *first, size_t count, PageAccess access)
{
    return mprotect(first, count * page_size(), access == PAGES_READ_ONLY ? PROT_READ : PROT_NONE) == 0;
}

void pages_free(char *first, size_t count)
{
    munmap(first, count * page_size());
}

void (*library_function(const void *address, const char *name))(void)
{
    void *library = dlopen(os_shared_library_path(address), RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        return NULL;
    void *function = dlsym(library, name);
    dlclose(library);
    return (void (*)(void))function;
}
