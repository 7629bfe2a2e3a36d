/* A folder for the time of one run. Each result is 0, or an errno value. */
#ifndef COPPICE_OS_PROCESS_TEMPORARY_FOLDER_H
#define COPPICE_OS_PROCESS_TEMPORARY_FOLDER_H

#include "os/file.h"

/* For this user alone. If it fails, `path` names what it tried to create. */
int os_temporary_folder_create(char path[OS_PATH_MAX]);

/* With all that it holds. Symbolic links are not followed. */
int os_temporary_folder_remove(const char *path);

#endif
