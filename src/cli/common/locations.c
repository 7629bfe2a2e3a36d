/* Compiled once for each program: INSTALLED_DATADIR and INSTALLED_PROGRAMS are relative to its folder. */
#include "cli/common/locations.h"

#include "cli/common/command.h"

#include <string.h>

/* In a build tree, and under a prefix. From a build tree the second might lead to an older installation. */
static const char *const relative_folders[][2] = {
    [LOCATION_LAYER_MANIFEST] = {"../layer", INSTALLED_DATADIR "/vulkan/explicit_layer.d"},
    [LOCATION_IMPLICIT_MANIFEST] = {".", INSTALLED_DATADIR "/vulkan/implicit_layer.d"},
    [LOCATION_DATA] = {"data", INSTALLED_DATADIR "/coppice"},
    [LOCATION_PROGRAMS] = {".", INSTALLED_PROGRAMS},
};

static bool join_path(char path[OS_PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, OS_PATH_MAX, "%s/%s", folder, name) < OS_PATH_MAX;
}

bool folder_has(const char *folder, const char *file)
{
    char path[OS_PATH_MAX];
    return join_path(path, folder, file) && os_path_type(path) != OS_PATH_NONE;
}

bool locate_folder(enum location location, const char *file, char folder[OS_PATH_MAX])
{
    char own_folder[OS_PATH_MAX], path[OS_PATH_MAX];
    int error = os_executable_path(own_folder);
    if (error)
        fail("cannot find the path of this program: %s", strerror(error));
    own_folder[os_path_file_name(own_folder) - own_folder - 1] = '\0';

    for (size_t i = 0; i < LENGTH(relative_folders[location]); i++)
        if (join_path(path, own_folder, relative_folders[location][i]) && folder_has(path, file) &&
            os_path_resolve(path, folder) == 0)
            return true;
    return false;
}
