/* The shared libraries of this process, each identified by an address within it. */
#ifndef COPPICE_OS_SHARED_LIBRARY_H
#define COPPICE_OS_SHARED_LIBRARY_H

/* Empty if the address lies in none. */
const char *os_shared_library_path(const void *address);

/* Keeps it loaded until the process ends. */
void os_shared_library_pin(const void *address);

#endif
