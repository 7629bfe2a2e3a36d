#include "cli/client/accel_struct.h"
#include "cli/common/command.h"
#include "cli/common/json.h"
#include "cli/common/output.h"
#include "cli/inspect/export.h"
#include "cli/launcher/subcommands.h"
#include "os/process/mapped_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: coppice inspect [OPTION]... FILE\n"
    "Validate a serialized BLAS or TLAS, and print its counts, depth, size and SAH cost.\n\n"
    "  --json           print JSON\n"
    "  --export OBJ     save its triangles, or its AABBs as cuboids\n" DEVICE_HELP
    "                   (also check that this device loads it; otherwise none is used)\n"
    "  --help           print this text\n";

static const struct option options[] = {
    {"json", no_argument, NULL, 'j'},
    {"export", required_argument, NULL, 'e'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const struct {
    const char *one, *many;
} names[] = {
    [COPPICE_TRIANGLES] = {"triangle", "triangles"},
    [COPPICE_BOXES] = {"box", "boxes"},
    [COPPICE_INSTANCES] = {"instance", "instances"},
};

struct request {
    const char *path, *export_path, *device;
    bool json;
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
    request.path = optional_operand(argc, argv);
    if (!request.path)
        fail_usage("inspect needs a file; see 'coppice inspect --help'");
    return request;
}

/* Mapped, so that a large file of another kind is refused without being read. */
static void *map_file(const char *path, size_t *size)
{
    OsPathType type = os_path_type(path);
    if (type == OS_PATH_FOLDER || type == OS_PATH_SPECIAL)
        fail("%s: %s", path, type == OS_PATH_FOLDER ? strerror(EISDIR) : "not a regular file");
    FILE *file = os_file_open(path);
    if (!file)
        fail("%s: %s", path, strerror(errno));
    *size = os_file_size(file);
    if (*size == 0)
        fail("%s: the file is empty", path);
    void *data = os_file_map(file, *size, false);
    if (!data)
        fail("%s: %s", path, strerror(errno));
    fclose(file);
    return data;
}

/* The device makes an empty structure of what it refuses, so the header that comes back tells. */
static void check_on_device(const struct request *request, const struct serialized *structure,
                            const void *data, size_t size)
{
    struct instance instance = instance_create(PROVIDER_LAYER);
    const struct physical_device *physical_device = instance_choose_device(&instance, request->device);
    struct gpu gpu = gpu_create(physical_device, PROVIDER_LAYER, false);
    struct accel_struct loaded = accel_struct_deserialize(&gpu, data, size);
    void *returned = accel_struct_serialize(&gpu, &loaded, &size);

    struct serialized copy;
    if (!serialized_read(&copy, returned, size) ||
        memcmp(&copy.header, &structure->header, sizeof(copy.header)) != 0)
        fail("%s: %s does not give back what it loaded", request->path,
             physical_device->properties.deviceName);
    serialized_release(&copy);
    free(returned);
    accel_struct_destroy(&gpu, &loaded);
    gpu_destroy(&gpu);
    instance_destroy(&instance);
}

static void save_obj(const struct serialized *structure, const char *path)
{
    struct output output = output_open(path);
    export_obj(structure, output.file);
    output_close(&output, true);
}

static const char *level_of(const CoppiceHeader *header)
{
    return header->geometry_type == COPPICE_INSTANCES ? "top" : "bottom";
}

static void print_text(const struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    const struct aabb *bounds = &structure->bounds;
    printf("structure   %s level, format %u, build flags 0x%x\n", level_of(header), header->version,
           header->build_flags);
    printf("geometries  %u\n", header->geometry_count);
    printf("%-12s%u (%u active, stored %u times)\n", names[header->geometry_type].many,
           header->primitive_count, structure->primitive_count, structure->reference_count);
    printf("nodes       %u\nleaves      %u\ndepth       %u\n", header->node_count, header->leaf_count,
           structure->depth);
    printf("size        %" PRIu64 " bytes, %.1f per %s\n", (uint64_t)header->block_count * COPPICE_BLOCK,
           structure->bytes_per_primitive, names[header->geometry_type].one);
    printf("SAH cost    %.2f\n", structure->sah_cost);
    if (header->leaf_count)
        printf("bounds      %g %g %g to %g %g %g\n", bounds->low.x, bounds->low.y, bounds->low.z,
               bounds->high.x, bounds->high.y, bounds->high.z);
}

static json_t *point_to_json(vec3 point)
{
    return json_pack("[fff]", point.x, point.y, point.z);
}

static json_t *structure_to_json(const struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    const struct aabb *bounds = &structure->bounds;
    json_t *root = json_object();
    add_json_member(root, "level", text_to_json(level_of(header)));
    add_json_member(root, "geometry_type", text_to_json(names[header->geometry_type].many));
    add_json_member(root, "format", json_integer(header->version));
    add_json_member(root, "build_flags", json_integer(header->build_flags));
    add_json_member(root, "geometries", json_integer(header->geometry_count));
    add_json_member(root, "primitives", json_integer(header->primitive_count));
    add_json_member(root, "active_primitives", json_integer(structure->primitive_count));
    add_json_member(root, "references", json_integer(structure->reference_count));
    add_json_member(root, "nodes", json_integer(header->node_count));
    add_json_member(root, "leaves", json_integer(header->leaf_count));
    add_json_member(root, "depth", json_integer(structure->depth));
    add_json_member(root, "bytes", json_integer((json_int_t)header->block_count * COPPICE_BLOCK));
    add_json_member(root, "bytes_per_primitive", number_to_json(structure->bytes_per_primitive));
    add_json_member(root, "sah_cost", number_to_json(structure->sah_cost));
    add_json_member(root, "bounds",
                    header->leaf_count
                        ? json_pack("[oo]", point_to_json(bounds->low), point_to_json(bounds->high))
                        : json_null());
    return root;
}

int command_inspect(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    size_t size;
    void *data = map_file(request.path, &size);
    if (request.export_path)
        output_require_file(request.export_path, request.path);
    struct serialized structure;
    if (!serialized_read(&structure, data, size))
        fail("%s: %s", request.path, structure.error);

    if (request.device)
        check_on_device(&request, &structure, data, size);
    if (request.export_path)
        save_obj(&structure, request.export_path);
    if (request.json)
        print_json(structure_to_json(&structure), false);
    else
        print_text(&structure);
    serialized_release(&structure);
    os_file_unmap(data, size);
    return 0;
}
