/* Work for the end of a process that we are a library in. Each caller passes the same function every time. */
#ifndef COPPICE_OS_EXIT_H
#define COPPICE_OS_EXIT_H

#include <stdbool.h>

/* Calls `function` at exit, perhaps more than once, while our threads still run and the libraries that were
 * loaded before this call still work. Windows ends all other threads first, so there it is never called, and
 * our library stays loaded for them instead. */
bool os_before_exit(void (*function)(void));

/* Calls `function` once, when our library is unloaded or after the program's own exit handlers. */
void os_at_unload(void (*function)(void));

#endif
