/* A copy of the manifest, with the library's whole path, goes into a folder that the loader searches. */
#include "cli/launcher/registration.h"

#include "cli/common/command.h"
#include "cli/common/json.h"
#include "os/environment.h"
#include "os/file_writer.h"

#include <stdlib.h>
#include <string.h>

/* A prefix such as ~/.local has its own manifests in the same place. Ours are told from those by this member.
 */
#define MARK "written_by"

static void join_path(char path[OS_PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, OS_PATH_MAX, "%s/%s", folder, name) >= OS_PATH_MAX)
        fail("%s: the path is too long", folder);
}

static void require_success(int error, const char *path)
{
    if (error)
        fail("%s: %s", path, strerror(error));
}

static void find_destination(const struct registration *registration, bool create_folder,
                             char path[OS_PATH_MAX])
{
    char base[OS_PATH_MAX] = "/etc", vulkan[OS_PATH_MAX], folder[OS_PATH_MAX];
    if (!registration->for_all_users && !os_user_data_folder(base))
        fail("neither XDG_DATA_HOME nor HOME is set");
    join_path(vulkan, base, "vulkan");
    join_path(folder, vulkan, registration->is_implicit ? "implicit_layer.d" : "explicit_layer.d");
    join_path(path, folder, registration->file_name);
    if (create_folder) {
        require_success(os_folder_create_private(base), base);
        require_success(os_folder_create(vulkan), vulkan);
        require_success(os_folder_create(folder), folder);
    }
}

static bool is_our_copy(const char *path)
{
    json_t *manifest = json_load_file(path, 0, NULL);
    const bool marked = json_object_get(json_object_get(manifest, "layer"), MARK);
    json_decref(manifest);
    return marked;
}

/* The caller frees the result. */
static char *copy_manifest(const char *folder, const char *path)
{
    json_t *manifest = json_load_file(path, 0, NULL), *layer = json_object_get(manifest, "layer");
    const char *relative = json_string_value(json_object_get(layer, "library_path"));
    if (!relative)
        fail("%s: not a layer's manifest", path);
    char joined[OS_PATH_MAX], library[OS_PATH_MAX];
    join_path(joined, folder, relative);
    require_success(os_path_resolve(joined, library), joined);
    if (json_object_set_new(layer, "library_path", json_string(library)) != 0)
        fail("%s: a manifest can name only a path in UTF-8", library);
    add_json_member(layer, MARK, json_string("coppice install"));
    char *text = json_dumps(manifest, JSON_INDENT(4));
    if (!text)
        fail("out of memory");
    json_decref(manifest);
    return text;
}

void registration_add(const struct registration *registration, const char *folder)
{
    char source[OS_PATH_MAX], destination[OS_PATH_MAX];
    join_path(source, folder, registration->file_name);
    find_destination(registration, true, destination);
    if (os_path_is_same_file(source, destination)) {
        printf("the loader already finds %s\n", source);
        return;
    }
    if (os_path_type(destination) != OS_PATH_NONE && !is_our_copy(destination))
        fail("%s: 'coppice install' did not write this; remove that installation first", destination);
    char *text = copy_manifest(folder, source);
    require_success(os_file_write(destination, OS_WRITE_REPLACE, text, strlen(text)), destination);
    free(text);
    printf("wrote %s\n", destination);
}

bool registration_remove(const struct registration *registration)
{
    char path[OS_PATH_MAX];
    find_destination(registration, false, path);
    if (!is_our_copy(path))
        return false;
    require_success(os_file_remove(path), path);
    printf("removed %s\n", path);
    return true;
}
