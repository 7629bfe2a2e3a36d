#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "os/shared_library.h"

#include <dlfcn.h>

const char *os_shared_library_path(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) && found.dli_fname ? found.dli_fname : "";
}

void os_shared_library_pin(const void *address)
{
    void *library = dlopen(os_shared_library_path(address), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (library)
        dlclose(library);
}
