#include "cli/client/structure.h"
#include "cli/command.h"
#include "cli/inspect/export.h"
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: coppice inspect [OPTION]... FILE\n"
    "Validate a serialized structure, and print its counts, depth, size and SAH cost.\n\n"
    "  --json           print JSON\n"
    "  --export OBJ     save its triangles, or its boxes as cuboids\n" DEVICE_HELP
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
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0 || fstat(file, &status) != 0)
        fail("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        fail("%s: %s", path, S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file");
    if (status.st_size == 0)
        fail("%s: the file is empty", path);
    *size = (size_t)status.st_size;
    void *data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED)
        fail("%s: %s", path, strerror(errno));
    close(file);
    return data;
}

/* The device makes an empty structure of what it refuses, so the header that comes back tells. */
static void check_on_device(const struct request *request, const struct serialized *structure,
                            const void *data, size_t size)
{
    struct instance instance = instance_create(PROVIDER_LAYER);
    const struct adapter *adapter = instance_choose(&instance, request->device);
    struct gpu gpu = gpu_create(adapter, PROVIDER_LAYER, false);
    struct structure loaded = structure_deserialize(&gpu, data, size);
    void *returned = structure_serialize(&gpu, &loaded, &size);

    struct serialized copy;
    if (!serialized_read(&copy, returned, size) ||
        memcmp(&copy.header, &structure->header, sizeof(copy.header)) != 0)
        fail("%s: %s does not give back what it loaded", request->path, adapter->properties.deviceName);
    serialized_release(&copy);
    free(returned);
    structure_destroy(&gpu, &loaded);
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
    const struct box *bounds = &structure->bounds;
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

static void print_json(const struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    const struct box *bounds = &structure->bounds;
    printf("{\n  \"level\": \"%s\",\n  \"geometry_type\": \"%s\",\n", level_of(header),
           names[header->geometry_type].many);
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"format", header->version},
        {"build_flags", header->build_flags},
        {"geometries", header->geometry_count},
        {"primitives", header->primitive_count},
        {"active_primitives", structure->primitive_count},
        {"references", structure->reference_count},
        {"nodes", header->node_count},
        {"leaves", header->leaf_count},
        {"depth", structure->depth},
        {"bytes", (uint64_t)header->block_count * COPPICE_BLOCK},
    };
    for (size_t i = 0; i < LENGTH(counts); i++)
        printf("  \"%s\": %" PRIu64 ",\n", counts[i].key, counts[i].value);
    printf("  \"bytes_per_primitive\": %g,\n  \"sah_cost\": %g,\n", structure->bytes_per_primitive,
           structure->sah_cost);
    if (header->leaf_count)
        printf("  \"bounds\": [[%.9g, %.9g, %.9g], [%.9g, %.9g, %.9g]]\n}\n", bounds->low.x, bounds->low.y,
               bounds->low.z, bounds->high.x, bounds->high.y, bounds->high.z);
    else
        puts("  \"bounds\": null\n}");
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
    (request.json ? print_json : print_text)(&structure);
    serialized_release(&structure);
    munmap(data, size);
    return 0;
}
