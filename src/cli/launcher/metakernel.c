#include "accel/dry_run.h"
#include "cli/client/instance.h"
#include "cli/common/command.h"
#include "cli/launcher/subcommands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BUILDS = 1 << 20
};

static const char help[] =
    "Usage: coppice metakernel parse [--device DEVICE] FILE\n"
    "   or: coppice metakernel explain [OPTION]...\n"
    "Check the syntax of a metakernel file, or print the steps that a build records.\n\n"
    "  --primitives N   triangles or instances in each build (default 100000)\n"
    "  --builds N       builds in the one call (default 1)\n"
    "  --instances      build TLASes of instances, not BLASes of triangles\n"
    "  --update         update them instead\n"
    "  --fast-trace     prefer fast tracing to fast building\n"
    "  --indirect       leave the counts for the device to read\n" DEVICE_HELP
    "                   (explain chooses the builder as for it; otherwise as for a GPU)\n"
    "  --help           print this text\n";

static const struct option parse_options[] = {
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const struct option explain_options[] = {
    {"primitives", required_argument, NULL, 'p'},
    {"builds", required_argument, NULL, 'b'},
    {"instances", no_argument, NULL, 'i'},
    {"update", no_argument, NULL, 'u'},
    {"fast-trace", no_argument, NULL, 'f'},
    {"indirect", no_argument, NULL, 'n'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static VkPhysicalDeviceType type_of_device(const char *choice)
{
    struct instance instance = instance_create_from_environment();
    VkPhysicalDeviceType type = instance_choose_device(&instance, choice)->properties.deviceType;
    instance_destroy(&instance);
    return type;
}

static int parse(int argc, char **argv)
{
    /* The syntax is the same on every device, so the one that is named need only exist. */
    while (next_option(argc, argv, "h", parse_options, help) != -1)
        type_of_device(optarg);
    const char *path = optional_operand(argc, argv);
    if (!path)
        fail_usage("parse needs a file; see 'coppice metakernel --help'");

    GrlContext context = {0};
    size_t size;
    const char *text = grl_read_file(&context, path, &size);
    const GrlModule *module = text ? grl_parse(&context, path, text, size) : NULL;
    if (module) {
        uint32_t kernels = 0, metakernels = 0;
        for (const GrlDeclaration *next = module->declarations; next; next = next->next) {
            kernels += next->kind == GRL_KERNEL;
            metakernels += next->kind == GRL_METAKERNEL;
        }
        printf("module %s (kernels: %u, metakernels: %u)\n", module->name, kernels, metakernels);
    } else {
        fprintf(stderr, "%s\n", context.error);
    }
    grl_release(&context);
    return context.failed ? STATUS_FAILURE : EXIT_SUCCESS;
}

typedef struct Totals {
    uint32_t dispatches;
    uint32_t barriers;
} Totals;

/* Of the arguments it shows the dwords. The qwords are addresses, which mean nothing without a device. */
static void print_step(void *user, const GrlDispatch *dispatch)
{
    Totals *totals = user;
    if (!dispatch) {
        totals->barriers++;
        puts("wait_idle");
        return;
    }
    totals->dispatches++;
    if (dispatch->slot)
        printf("dispatch_indirect %s", dispatch->name);
    else
        printf("dispatch %s(%u, %u, %u)", dispatch->name, dispatch->groups[0], dispatch->groups[1],
               dispatch->groups[2]);
    for (uint32_t i = 0; i < dispatch->kernel->signature.count; i++) {
        const GrlParameter *parameter = &dispatch->kernel->signature.parameters[i];
        uint32_t value;
        memcpy(&value, dispatch->push + parameter->offset, sizeof value);
        if (parameter->width == GRL_DWORD)
            printf(" %s=%u", parameter->name, value);
    }
    putchar('\n');
}

static int print_builds(VkPhysicalDeviceType type, const CoppiceBuild *build, uint32_t count)
{
    Totals totals = {0};
    CoppiceDevice *device;
    CoppiceRecorder *recorder;
    if (accel_dry_device_create(type, &device) != VK_SUCCESS ||
        accel_dry_recorder_create(device, print_step, &totals, &recorder) != VK_SUCCESS) {
        coppice_device_destroy(device);
        return STATUS_FAILURE;
    }
    CoppiceBuild *builds = allocate(count, sizeof *builds);
    for (uint32_t i = 0; i < count; i++)
        builds[i] = *build;
    VkResult result = coppice_cmd_build(recorder, count, builds);
    coppice_recorder_destroy(recorder);
    coppice_device_destroy(device);
    free(builds);
    if (result != VK_SUCCESS)
        return STATUS_FAILURE;
    printf("\ndispatches: %u, barriers: %u\n", totals.dispatches, totals.barriers);
    return EXIT_SUCCESS;
}

static int explain(int argc, char **argv)
{
    /* Nothing runs, so any aligned address will do for every buffer. */
    const VkDeviceAddress address = 1 << 20;
    VkAccelerationStructureGeometryKHR geometry = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles =
            {
                .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                .vertexData.deviceAddress = address,
                .vertexStride = 3 * sizeof(float),
                .indexType = VK_INDEX_TYPE_NONE_KHR,
            },
    };
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
        .geometryCount = 1,
        .pGeometries = &geometry,
        .scratchData.deviceAddress = address,
    };
    VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 100000};
    CoppiceBuild build = {
        .size = sizeof build,
        .info = &info,
        .source = address,
        .destination = address,
        .ranges = &range,
        .max_primitive_counts = &range.primitiveCount,
        .indirect_ranges = address,
        .indirect_stride = sizeof range,
    };
    uint32_t count = 1;
    VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;

    for (int option; (option = next_option(argc, argv, "h", explain_options, help)) != -1;) {
        if (option == 'p') {
            range.primitiveCount = parse_count("--primitives", optarg, COPPICE_MAX_PRIMITIVES);
        } else if (option == 'b') {
            count = parse_count("--builds", optarg, MAX_BUILDS);
        } else if (option == 'i') {
            info.type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
            geometry.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR;
            geometry.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
                .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                .data.deviceAddress = address,
            };
        } else if (option == 'u') {
            info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
            info.flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
        } else if (option == 'f') {
            info.flags &= ~(VkFlags)VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR;
            info.flags |= VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
        } else if (option == 'd') {
            type = type_of_device(optarg);
        } else {
            build.ranges = NULL;
        }
    }
    if (optind < argc)
        fail_usage("unexpected argument '%s'", argv[optind]);
    return print_builds(type, &build, count);
}

int command_metakernel(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "parse") == 0)
        return parse(argc - 1, argv + 1);
    if (argc > 1 && strcmp(argv[1], "explain") == 0)
        return explain(argc - 1, argv + 1);
    next_option(argc, argv, "+h", parse_options, help);
    fail_usage("metakernel needs 'parse' or 'explain' first; see 'coppice metakernel --help'");
}
