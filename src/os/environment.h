/* What the process was started with: its name, its environment variables, and the folders that they name. */
#ifndef COPPICE_OS_ENVIRONMENT_H
#define COPPICE_OS_ENVIRONMENT_H

#include "os/file.h"

#include <stdbool.h>

/* NULL if the variable is unset. The value lasts until the environment next changes. */
const char *os_environment_get(const char *name);

/* A null `value` unsets the variable. Returns 0 or an errno value. It is not thread-safe, and so is not for
 * the layer or the library. */
int os_environment_set(const char *name, const char *value);

/* Every variable as "NAME=value", and then NULL. */
const char *const *os_environment_entries(void);

/* argv[0], which may be empty. */
const char *os_invocation_name(void);

/* Each returns false if the environment names no such folder. The folder need not exist. */
bool os_user_cache_folder(char path[OS_PATH_MAX]);
bool os_user_data_folder(char path[OS_PATH_MAX]);

#endif
