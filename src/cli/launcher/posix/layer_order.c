/* Loader 1.3.239 orders the layers that the environment names as it finds their manifests. 1.4.341 keeps the
 * order of VK_INSTANCE_LAYERS. Both put the layers that the program names beneath all those, unless a loader
 * settings file is active: 1.4.341 then orders every layer as it finds the manifests. */
#include "cli/launcher/layer_order.h"

#include "cli/common/command.h"
#include "cli/common/environment.h"
#include "cli/common/locations.h"
#include "os/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_DATA_FOLDERS "/usr/local/share:/usr/share"
#define LOADER_SETTINGS "vulkan/loader_settings.d/vk_loader_settings.json"

static const char *variable_or(const char *name, const char *fallback)
{
    const char *value = os_environment_get(name);
    return value && *value ? value : fallback;
}

/* Each is spelt as the loader spells it, or that would read the folder twice and load its layers twice. One
 * that holds another copy of our layer stays behind the copy that belongs to this command. */
static void search_early(const char *bases, const char *below)
{
    char *list = duplicate(bases), *rest;
    for (const char *base = strtok_r(list, ":", &rest); base; base = strtok_r(NULL, ":", &rest)) {
        char folder[OS_PATH_MAX];
        snprintf(folder, sizeof(folder), "%s%s%svulkan/explicit_layer.d", base,
                 base[strlen(base) - 1] == '/' && !*below ? "" : "/", below);
        if (folder_has(folder, ".") && !folder_has(folder, LAYER_MANIFEST))
            environment_append("VK_ADD_LAYER_PATH", folder);
    }
    free(list);
}

static void search_home_early(const char *variable, const char *default_in_home)
{
    const char *named = variable_or(variable, NULL);
    search_early(named ? named : variable_or("HOME", ""), named ? "" : default_in_home);
}

/* VK_ADD_LAYER_PATH, which shows the loader our manifest, comes before the usual folders. */
static void search_usual_folders_early(void)
{
    search_home_early("XDG_CONFIG_HOME", ".config/");
    search_early(variable_or("XDG_CONFIG_DIRS", "/etc/xdg"), "");
    search_early("/etc", "");
    search_home_early("XDG_DATA_HOME", ".local/share/");
    search_early(variable_or("XDG_DATA_DIRS", DEFAULT_DATA_FOLDERS), "");
}

/* The loader looks in XDG_DATA_DIRS last, and only in its first folder. The user's own settings thus prevail,
 * unless they are in that one. */
static void activate_loader_settings(void)
{
    const char *data_folders = variable_or("XDG_DATA_DIRS", DEFAULT_DATA_FOLDERS);
    char first[OS_PATH_MAX], ours[OS_PATH_MAX];
    snprintf(first, sizeof(first), "%.*s", (int)strcspn(data_folders, ":"), data_folders);
    if (folder_has(first, LOADER_SETTINGS))
        return;
    if (!locate_folder(LOCATION_DATA, LOADER_SETTINGS, ours))
        return;
    char *rest = duplicate(data_folders);
    environment_set("XDG_DATA_DIRS", ours);
    environment_append("XDG_DATA_DIRS", rest);
    free(rest);
}

void layer_order_enable_last(void)
{
    if (!os_environment_get("VK_LAYER_PATH"))
        search_usual_folders_early();
    environment_find_layer();
    environment_drop_layer();

    /* Under a settings file the loader forgets the order of the user's list, and takes ~implicit~ in
     * VK_LOADER_LAYERS_DISABLE to mean every layer. */
    if (!variable_or("VK_INSTANCE_LAYERS", NULL) && !variable_or("VK_LOADER_LAYERS_DISABLE", NULL))
        activate_loader_settings();
    environment_append("VK_INSTANCE_LAYERS", LAYER_NAME);
}
