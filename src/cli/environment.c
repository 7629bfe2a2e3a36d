#include "cli/environment.h"

#include "cli/client/instance.h"
#include "cli/command.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the command's own folder: in a build tree, and under a prefix. */
static const char *const manifest_folders[] = {"../layer", INSTALLED_MANIFEST_FOLDER};

void environment_set(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        fail("%s: %s", name, strerror(errno));
}

static char *join(const char *first, char separator, const char *second)
{
    size_t size = strlen(first) + strlen(second) + 2;
    char *joined = allocate(size, 1);
    snprintf(joined, size, "%s%c%s", first, separator, second);
    return joined;
}

void environment_append(const char *name, const char *item)
{
    const char *list = getenv(name);
    if (!list || !*list) {
        environment_set(name, item);
        return;
    }
    char *longer = join(list, ':', item);
    environment_set(name, longer);
    free(longer);
}

static bool loader_sees_layer(void)
{
    uint32_t count;
    CHECK(vkEnumerateInstanceLayerProperties(&count, NULL));
    VkLayerProperties *layers = allocate(count, sizeof(*layers));
    CHECK(vkEnumerateInstanceLayerProperties(&count, layers));
    bool seen = false;
    for (uint32_t i = 0; i < count; i++)
        seen |= strcmp(layers[i].layerName, LAYER_NAME) == 0;
    free(layers);
    return seen;
}

void environment_find_layer(void)
{
    char executable[PATH_MAX];
    if (!realpath("/proc/self/exe", executable))
        fail("/proc/self/exe: %s", strerror(errno));
    const char *home = dirname(executable);

    /* The loader ignores VK_ADD_LAYER_PATH where VK_LAYER_PATH is set. */
    const char *variable = getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
    for (size_t i = 0; i < LENGTH(manifest_folders); i++) {
        char *path = join(home, '/', manifest_folders[i]);
        char folder[PATH_MAX];
        if (realpath(path, folder))
            environment_append(variable, folder);
        free(path);
    }
    if (!loader_sees_layer())
        fail("cannot find " LAYER_NAME ": name its manifest's folder in %s", variable);
}
