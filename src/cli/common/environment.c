#include "cli/common/environment.h"

#include "cli/client/instance.h"
#include "cli/common/command.h"
#include "cli/common/locations.h"
#include "cli/common/text.h"
#include "os/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void environment_set(const char *name, const char *value)
{
    int error = os_environment_set(name, value);
    if (error)
        fail("%s: %s", name, strerror(error));
}

static char *join(const char *first, char separator, const char *second)
{
    size_t size = strlen(first) + strlen(second) + 2;
    char *joined = allocate(size, 1);
    snprintf(joined, size, "%s%c%s", first, separator, second);
    return joined;
}

static void append(const char *name, char separator, const char *item)
{
    const char *list = os_environment_get(name);
    if (!list || !*list) {
        environment_set(name, item);
        return;
    }
    char *longer = join(list, separator, item);
    environment_set(name, longer);
    free(longer);
}

void environment_append(const char *name, const char *item)
{
    append(name, OS_LIST_SEPARATOR, item);
}

static VkLayerProperties *list_layers(uint32_t *count)
{
    CHECK(vkEnumerateInstanceLayerProperties(count, NULL));
    VkLayerProperties *layers = allocate(*count, sizeof(*layers));
    CHECK(vkEnumerateInstanceLayerProperties(count, layers));
    return layers;
}

bool environment_has_layer(const char *name)
{
    uint32_t count;
    VkLayerProperties *layers = list_layers(&count);
    bool seen = false;
    for (uint32_t i = 0; i < count; i++)
        seen |= strcmp(layers[i].layerName, name) == 0;
    free(layers);
    return seen;
}

static void add_manifest(const char *variable, const char *folder)
{
#ifdef _WIN32
    /* There the loader can open a file under any path, but list only a folder whose path is ASCII. */
    char *file = join(folder, '\\', LAYER_MANIFEST);
    environment_append(variable, file);
    free(file);
#else
    environment_append(variable, folder);
#endif
}

void environment_find_layer(void)
{
    /* The loader ignores VK_ADD_LAYER_PATH where VK_LAYER_PATH is set. */
    const char *variable = os_environment_get("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
    char folder[OS_PATH_MAX];
    const bool found = locate_folder(LOCATION_LAYER_MANIFEST, LAYER_MANIFEST, folder);
    if (found)
        add_manifest(variable, folder);
    if (environment_has_layer(LAYER_NAME))
        return;
    if (found)
        fail("the loader does not find " LAYER_NAME " in %s; in an elevated process it ignores %s, and needs "
             "'coppice install --all-users'",
             folder, variable);
    fail("cannot find " LAYER_NAME ": name its manifest's folder in %s", variable);
}

static bool filter_matches(const char *filter, const char *layer)
{
    return text_matches(layer, filter) || text_matches(filter, "~all~");
}

static bool is_ours(const char *layer)
{
    return strcmp(layer, LAYER_NAME) == 0 || strcmp(layer, IMPLICIT_LAYER_NAME) == 0;
}

static void keep_name(const char *variable, const char *name)
{
    if (!is_ours(name))
        environment_append(variable, name);
}

/* A filter that matches our layer is replaced by the names of the other layers that it matches. */
static void keep_filter(const char *variable, const char *filter)
{
    if (!filter_matches(filter, LAYER_NAME) && !filter_matches(filter, IMPLICIT_LAYER_NAME)) {
        append(variable, ',', filter);
        return;
    }
    uint32_t count;
    VkLayerProperties *layers = list_layers(&count);
    for (uint32_t i = 0; i < count; i++)
        if (filter_matches(filter, layers[i].layerName) && !is_ours(layers[i].layerName))
            append(variable, ',', layers[i].layerName);
    free(layers);
}

static void rewrite_list(const char *variable, char separator, void (*keep)(const char *, const char *))
{
    const char *old = os_environment_get(variable);
    if (!old)
        return;
    char *list = duplicate(old), *rest = list;
    environment_set(variable, NULL);
    for (const char *item; (item = text_next_item(&rest, separator));)
        keep(variable, item);
    free(list);
}

void environment_drop_layer(void)
{
    environment_set("COPPICE", NULL);
    rewrite_list("VK_INSTANCE_LAYERS", OS_LIST_SEPARATOR, keep_name);
    rewrite_list("VK_LOADER_LAYERS_ENABLE", ',', keep_filter);
}
