#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for environ and program_invocation_name */
#include "os/environment.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

const char *os_environment_get(const char *name)
{
    return getenv(name);
}

int os_environment_set(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0 ? 0 : errno;
}

void os_environment_visit(void (*visit)(const void *user, const char *entry), const void *user)
{
    for (char **entry = environ; entry && *entry; entry++)
        visit(user, *entry);
}

const char *os_invocation_name(void)
{
    return program_invocation_name ? program_invocation_name : "";
}

static bool join(char path[OS_PATH_MAX], const char *folder, const char *rest)
{
    return snprintf(path, OS_PATH_MAX, "%s%s", folder, rest) < OS_PATH_MAX;
}

/* We write there, so a relative path is ignored, as the XDG specification asks. */
bool os_user_cache_folder(char path[OS_PATH_MAX])
{
    const char *named = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (named && *named == '/')
        return join(path, named, "");
    return home && *home == '/' && join(path, home, "/.cache");
}

bool os_user_data_folder(char path[OS_PATH_MAX])
{
    const char *named = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (named && *named)
        return join(path, named, "");
    return home && *home && join(path, home, "/.local/share");
}

bool os_configurator_settings_file(char path[OS_PATH_MAX])
{
    char data[OS_PATH_MAX];
    return os_user_data_folder(data) && join(path, data, "/vulkan/settings.d/vk_layer_settings.txt");
}
