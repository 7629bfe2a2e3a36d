#include "cli/client/accel_struct.h"
#include "cli/common/command.h"
#include "cli/common/output.h"
#include "cli/inspect/export.h"
#include "cli/launcher/input_file.h"
#include "cli/launcher/inspect_summary.h"
#include "cli/launcher/subcommands.h"
#include "os/process/folder_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: coppice inspect [OPTION]... PATH...\n"
    "Validate a serialized BLAS or TLAS, and print its counts, depth, size and SAH cost.\n"
    "Several files, or the .bvh files of a folder, get a row each and are summed up.\n\n"
    "  --json           print JSON\n"
    "  --export OBJ     save one file's triangles, or its AABBs as cuboids\n" DEVICE_HELP
    "                   (also check that this device loads each; otherwise none is used)\n"
    "  --help           print this text\n";

static const struct option options[] = {
    {"json", no_argument, NULL, 'j'},
    {"export", required_argument, NULL, 'e'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const char *export_path, *device;
    bool json;
};

/* What --device names. It is opened for the first valid file. */
struct device {
    const char *choice;
    struct instance instance;
    const struct physical_device *physical_device;
    struct gpu gpu;
};

struct inspected {
    struct input_file file;
    struct serialized structure;
};

static struct request parse_request(int argc, char **argv)
{
    struct request request = {0};
    for (int option; (option = next_option(argc, argv, "h", options, help)) != -1;) {
        if (option == 'j')
            request.json = true;
        else if (option == 'e')
            request.export_path = optarg;
        else
            request.device = optarg;
    }
    if (optind == argc)
        fail_usage("inspect needs a file or a folder; see 'coppice inspect --help'");
    return request;
}

/* The device makes an empty structure of what it refuses, so the header that comes back tells. */
static bool device_loads(struct device *device, const struct inspected *inspected)
{
    if (!device->physical_device) {
        device->instance = instance_create(PROVIDER_LAYER);
        device->physical_device = instance_choose_device(&device->instance, device->choice);
        device->gpu = gpu_create(device->physical_device, PROVIDER_LAYER, false);
    }
    size_t size = inspected->file.size;
    struct accel_struct loaded = accel_struct_deserialize(&device->gpu, inspected->file.data, size);
    void *returned = accel_struct_serialize(&device->gpu, &loaded, &size);

    struct serialized copy;
    const bool same = serialized_read(&copy, returned, size) &&
                      memcmp(&copy.header, &inspected->structure.header, sizeof(copy.header)) == 0;
    serialized_release(&copy);
    free(returned);
    accel_struct_destroy(&device->gpu, &loaded);
    return same;
}

static void close_device(struct device *device)
{
    if (!device->physical_device)
        return;
    gpu_destroy(&device->gpu);
    instance_destroy(&device->instance);
}

static void release(struct inspected *inspected)
{
    serialized_release(&inspected->structure);
    input_file_unmap(&inspected->file);
}

/* Returns NULL, or the cause of a refusal, after which there is nothing to release. */
static const char *read_and_check(struct inspected *inspected, const char *path, struct device *device)
{
    const char *cause = input_file_map(&inspected->file, path);
    if (cause)
        return cause;
    struct serialized *structure = &inspected->structure;
    if (serialized_read(structure, inspected->file.data, inspected->file.size)) {
        if (!device->choice || device_loads(device, inspected))
            return NULL;
        snprintf(structure->error, sizeof(structure->error), "%.100s does not give back what it loaded",
                 device->physical_device->properties.deviceName);
    }
    release(inspected);
    return structure->error;
}

static int inspect_one(const struct request *request, const char *path, struct device *device)
{
    if (request->export_path)
        output_require_file(request->export_path, path);
    struct inspected inspected;
    const char *cause = read_and_check(&inspected, path, device);
    if (cause)
        fail("%s: %s", path, cause);

    if (request->export_path) {
        const struct output output = output_open(request->export_path);
        export_obj(&inspected.structure, output.file);
        output_close(&output, true);
    }
    if (request->json)
        print_json(structure_to_json(&inspected.structure), false);
    else
        print_structure(&inspected.structure);
    release(&inspected);
    return 0;
}

static void add_file(struct summary *summary, const char *path, struct device *device)
{
    struct inspected inspected;
    const char *cause = read_and_check(&inspected, path, device);
    if (cause) {
        summary_add_refusal(summary, path, cause);
        return;
    }
    summary_add(summary, path, &inspected.structure);
    release(&inspected);
}

struct listing {
    const char *folder;
    char **paths;
    uint32_t count, capacity;
};

/* Hidden files are left out: macOS puts a "._NAME" beside each file that it copies. */
static bool is_capture_name(const char *name)
{
    const char *extension = strrchr(name, '.'), *wanted = ".bvh";
    if (name[0] == '.' || !extension)
        return false;
    while (*wanted && tolower((unsigned char)*extension) == *wanted)
        extension++, wanted++;
    return !*wanted && !*extension;
}

static void list_capture(void *user, const char *name)
{
    struct listing *listing = user;
    if (!is_capture_name(name))
        return;
    const size_t size = strlen(listing->folder) + sizeof("/") + strlen(name);
    char *path = allocate(size, 1);
    snprintf(path, size, "%s%s%s", listing->folder, *os_path_file_name(listing->folder) ? "/" : "", name);
    listing->paths = grow(listing->paths, listing->count, &listing->capacity, sizeof(path));
    listing->paths[listing->count++] = path;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_folder(struct summary *summary, const char *folder, struct device *device)
{
    struct listing listing = {.folder = folder};
    const int error = os_folder_list(folder, list_capture, &listing);
    if (error || !listing.count)
        summary_add_refusal(summary, folder, error ? strerror(error) : "the folder has no .bvh file");
    if (listing.count)
        qsort(listing.paths, listing.count, sizeof(*listing.paths), compare_paths);
    for (uint32_t i = 0; i < listing.count; i++) {
        add_file(summary, listing.paths[i], device);
        free(listing.paths[i]);
    }
    free(listing.paths);
}

static int inspect_many(const struct request *request, int count, char **paths, struct device *device)
{
    if (request->export_path)
        fail_usage("--export takes one file, not several or a folder");
    struct summary summary = summary_begin(request->json);
    for (int i = 0; i < count; i++)
        (os_path_type(paths[i]) == OS_PATH_FOLDER ? add_folder : add_file)(&summary, paths[i], device);
    summary_end(&summary);
    return summary.refused ? STATUS_FAILURE : 0;
}

int command_inspect(int argc, char **argv)
{
    const struct request request = parse_request(argc, argv);
    struct device device = {.choice = request.device};
    const int count = argc - optind;
    const int status = count == 1 && os_path_type(argv[optind]) != OS_PATH_FOLDER
                           ? inspect_one(&request, argv[optind], &device)
                           : inspect_many(&request, count, argv + optind, &device);
    close_device(&device);
    return status;
}
