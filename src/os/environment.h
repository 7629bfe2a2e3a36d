/* What the process was started with: its name, its environment variables, and the folders that they name. */
#ifndef COPPICE_OS_ENVIRONMENT_H
#define COPPICE_OS_ENVIRONMENT_H

#include "os/file.h"

#include <stdbool.h>

/* Between the items of a variable such as PATH. */
#ifdef _WIN32
#define OS_LIST_SEPARATOR ';'
#else
#define OS_LIST_SEPARATOR ':'
#endif

/* NULL if the variable is unset. The value lasts until the environment next changes. */
const char *os_environment_get(const char *name);

/* A null `value` unsets the variable. Returns 0 or an errno value. It is not thread-safe, and so is not for
 * the layer or the library. */
int os_environment_set(const char *name, const char *value);

/* Calls `visit` with each variable as "NAME=value". Where case does not matter in names, they are in
 * capitals. */
void os_environment_visit(void (*visit)(const void *user, const char *entry), const void *user);

/* argv[0], which may be empty. */
const char *os_invocation_name(void);

/* Each returns false if the system names no such place. It need not exist. */
bool os_user_cache_folder(char path[OS_PATH_MAX]);
bool os_user_data_folder(char path[OS_PATH_MAX]);
/* The file of layers' settings that the Vulkan Configurator writes. */
bool os_configurator_settings_file(char path[OS_PATH_MAX]);

#endif
