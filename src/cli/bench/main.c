#include "cli/bench/broadphase.h"
#include "cli/bench/embree.h"
#include "cli/bench/paths/paths.h"
#include "cli/bench/recording/recording.h"
#include "cli/bench/report.h"
#include "cli/bench/startup.h"
#include "cli/common/command.h"
#include "cli/mesh/load.h"
#include "cli/mesh/vegetation.h"

#include <stdlib.h>
#include <string.h>

/* Each in the order of its bits. */
#define ROW_NAMES "build,update,trace,instances,batch,copies,split,rebraid,sah,host,start,paths,recording"
#define MATERIAL_COUNTS "1,8,64,256"

static const char help[] =
    "Usage: coppice bench [OPTION]... [MESH]\n"
    "Time builds, copies, rays and a path tracer on the layer and on the driver's own ray tracing, and\n"
    "check sampled hits against brute force. With no mesh, use a few trees of the built-in scene.\n\n"
    "  --tile N         copy the mesh N by N times\n"
    "  --turn           rotate the mesh 45 degrees about two axes first\n"
    "  --rows LIST      some of " ROW_NAMES "\n"
    "  --only WHO       layer or driver; with --broadphase, layer leaves Bullet out\n"
    "  --runs N         take the best of N runs (100; 3 on a CPU)\n"
    "  --limit N        stop a slow row after N milliseconds (250; 1500 on a CPU)\n"
    "  --size N         trace N by N rays, N a multiple of 8 (2048; 256 on a CPU)\n"
    "  --batch N        small BLASes built in one call (4096; 64 on a CPU)\n"
    "  --instances N    instances of them in the TLAS (100000)\n"
    "  --crowding N     overlapping copies are their diagonal over N apart (8)\n"
    "  --draws N        draws and dispatches to record (100000)\n"
    "  --materials LIST hit shaders of the path tracer: some of " MATERIAL_COUNTS " (all; 1,8 on a CPU)\n"
    "  --hit-shaders N  with the path tracer, also time creating a pipeline of N large ones\n"
    "  --ray-pipeline   let the driver trace by ray pipeline even if it has ray queries\n"
    "  --broadphase     time the library's broad phase instead, beside Bullet's if built with it\n"
    "  --boxes N        moving AABBs for it (1000000; 50000 on a CPU)\n"
    "  --json           print JSON in place of the table\n" DEVICE_HELP
    "  --help           print this text\n";

static const struct option options[] = {
    {"tile", required_argument, NULL, 't'},
    {"turn", no_argument, NULL, 'T'},
    {"rows", required_argument, NULL, 'r'},
    {"only", required_argument, NULL, 'o'},
    {"runs", required_argument, NULL, 'n'},
    {"limit", required_argument, NULL, 'l'},
    {"size", required_argument, NULL, 's'},
    {"batch", required_argument, NULL, 'b'},
    {"instances", required_argument, NULL, 'i'},
    {"crowding", required_argument, NULL, 'c'},
    {"draws", required_argument, NULL, 'D'},
    {"materials", required_argument, NULL, 'm'},
    {"hit-shaders", required_argument, NULL, 'H'},
    {"ray-pipeline", no_argument, NULL, 'p'},
    {"broadphase", no_argument, NULL, 'B'},
    {"boxes", required_argument, NULL, 'x'},
    {"json", no_argument, NULL, 'j'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const char *mesh, *device;
    const char *only;
    struct settings settings; /* 0 where the device decides */
    uint32_t boxes;
    bool broadphase, ray_pipeline, json;
};

/* Both lists have commas between their words. Returns a bit for each word, by its place in `choices`. */
static unsigned parse_list(const char *option, char *list, const char *choices)
{
    unsigned bits = 0;
    for (const char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        const char *choice = choices;
        unsigned bit = 1;
        while (strcspn(choice, ",") != strlen(word) || strncmp(choice, word, strlen(word)) != 0) {
            choice = strchr(choice, ',');
            if (!choice)
                fail_usage("%s takes some of %s, not '%s'", option, choices, word);
            choice++;
            bit <<= 1;
        }
        bits |= bit;
    }
    if (!bits)
        fail_usage("%s takes some of %s, but names none", option, choices);
    return bits;
}

static struct request parse_request(int argc, char **argv)
{
    struct request request = {
        .settings = {.rows = ROWS_ALL, .tile = 1, .instances = 100000, .crowding = 8, .draws = 100000}};
    struct settings *settings = &request.settings;
    for (int option; (option = next_option(argc, argv, "h", options, help)) != -1;) {
        switch (option) {
        case 't':
            settings->tile = parse_count("--tile", optarg, 1024);
            break;
        case 'T':
            settings->turned = true;
            break;
        case 'r':
            settings->rows = parse_list("--rows", optarg, ROW_NAMES);
            break;
        case 'o':
            if (strcmp(optarg, "layer") != 0 && strcmp(optarg, "driver") != 0)
                fail_usage("--only takes layer or driver, not '%s'", optarg);
            request.only = optarg;
            break;
        case 'n':
            settings->run_limits.runs = parse_count("--runs", optarg, 100000);
            break;
        case 'l':
            settings->run_limits.seconds = 1e-3 * parse_count("--limit", optarg, 1000000);
            break;
        case 's':
            settings->side = parse_count("--size", optarg, 8192);
            if (settings->side % BLOCK_SIDE)
                fail_usage("--size takes a multiple of %d, not '%s'", BLOCK_SIDE, optarg);
            break;
        case 'b':
            settings->batch = parse_count("--batch", optarg, 1u << 16);
            break;
        case 'i':
            settings->instances = parse_count("--instances", optarg, (1u << 24) - 1);
            break;
        case 'c':
            settings->crowding = parse_count("--crowding", optarg, 1000);
            break;
        case 'D':
            settings->draws = parse_count("--draws", optarg, 1u << 24);
            break;
        case 'm':
            settings->material_steps = parse_list("--materials", optarg, MATERIAL_COUNTS);
            break;
        case 'H':
            settings->hit_shaders = parse_count("--hit-shaders", optarg, 16000);
            break;
        case 'p':
            request.ray_pipeline = true;
            break;
        case 'B':
            request.broadphase = true;
            break;
        case 'x':
            request.boxes = parse_count("--boxes", optarg, 1u << 24);
            break;
        case 'j':
            request.json = true;
            break;
        default:
            request.device = optarg;
        }
    }
    request.mesh = optional_operand(argc, argv);
    if (request.broadphase && request.mesh)
        fail_usage("--broadphase takes no mesh");
    if (request.broadphase && request.only && strcmp(request.only, "layer") != 0)
        fail_usage("--broadphase does not time the driver");
    if (request.boxes && !request.broadphase)
        fail_usage("--boxes needs --broadphase");
    if (settings->hit_shaders && !(settings->rows & ROWS_PATHS))
        fail_usage("--hit-shaders needs paths among --rows");
    return request;
}

static struct mesh create_builtin_mesh(void)
{
    struct mesh mesh = {0};
    uint64_t random = 1;
    for (int x = 0; x < 3; x++) {
        for (int z = 0; z < 3; z++) {
            struct plant tree = (x + z) % 2 ? generate_hazel(&random) : generate_birch(&random);
            VkTransformMatrixKHR place = make_transform((vec3){5 * (float)x, 0, 5 * (float)z}, UP, 0, 1);
            mesh_append(&mesh, &tree.stems, place);
            mesh_append(&mesh, &tree.leaves, place);
            mesh_destroy(&tree.stems);
            mesh_destroy(&tree.leaves);
        }
    }
    return mesh;
}

static struct settings apply_device_defaults(struct settings settings,
                                             const struct physical_device *physical_device)
{
    bool cpu = physical_device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    settings.run_limits = run_limits_with_defaults(settings.run_limits, cpu);
    if (!settings.side)
        settings.side = cpu ? 256 : 2048;
    if (!settings.batch)
        settings.batch = cpu ? 64 : 4096;
    if (!settings.material_steps)
        settings.material_steps = (1u << (cpu ? 2 : MATERIAL_STEPS)) - 1;
    return settings;
}

static bool is_measured(const struct request *request, enum provider provider)
{
    return !request->only || strcmp(request->only, provider_names[provider]) == 0;
}

/* A driver without ray tracing leaves its column empty, unless it was asked for by name. */
static bool open_gpu(const void *user, enum provider provider, struct instance *instance, struct gpu *gpu)
{
    const struct request *request = user;
    *instance = instance_create(provider);
    const struct physical_device *physical_device = instance_choose_device(instance, request->device);
    if (provider == PROVIDER_DRIVER && !request->only &&
        (!physical_device->has_accel_structs || physical_device->taken_over))
        return false;
    bool pipelines =
        provider == PROVIDER_DRIVER &&
        (request->ray_pipeline || (physical_device->has_ray_pipelines && !physical_device->has_ray_queries));
    *gpu = gpu_create(physical_device, provider, pipelines);
    return true;
}

static void measure_provider(const struct request *request, enum provider provider, const struct mesh *mesh,
                             struct workload **workload, struct path_references *references,
                             struct report *report)
{
    struct instance instance;
    struct gpu gpu;
    if (open_gpu(request, provider, &instance, &gpu)) {
        const struct physical_device *physical_device = gpu.physical_device;
        if (!*workload) {
            report->physical_device = *physical_device;
            report->settings = apply_device_defaults(request->settings, physical_device);
            *workload = workload_create(mesh, report->settings);
            report->triangle_count = (*workload)->mesh.triangle_count;
            report->vertex_count = (*workload)->mesh.vertex_count;
        }
        measure(&gpu, *workload, &report->results[provider]);
        gpu_destroy(&gpu);
        if (report->settings.rows & ROWS_PATHS)
            measure_paths(physical_device, provider, *workload, references, &report->results[provider]);
    }
    instance_destroy(&instance);
}

static int run_benchmark(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    if (request.broadphase)
        return bench_broadphase(request.device, request.boxes, request.settings.run_limits, !request.only,
                                request.json);
    struct mesh mesh = request.mesh ? mesh_load(request.mesh) : create_builtin_mesh();
    struct report report = {.mesh_name = request.mesh ? request.mesh : "built-in trees"};
    struct workload *workload = NULL;
    struct path_references *references = allocate(1, sizeof(*references));
    for (enum provider provider = 0; provider < PROVIDER_COUNT; provider++)
        if (is_measured(&request, provider) && request.settings.rows & ROWS_START)
            measure_startup(open_gpu, &request, provider, &mesh, &report.results[provider]);
    for (enum provider provider = 0; provider < PROVIDER_COUNT; provider++)
        if (is_measured(&request, provider))
            measure_provider(&request, provider, &mesh, &workload, references, &report);
    free(references);
    if (request.settings.rows & ROWS_RECORDING)
        measure_recording(request.device, &report.settings,
                          (bool[]){[PROVIDER_LAYER] = is_measured(&request, PROVIDER_LAYER),
                                   [PROVIDER_DRIVER] = is_measured(&request, PROVIDER_DRIVER)},
                          report.results);
    if (workload && report.results[PROVIDER_LAYER].figures[FIGURE_SAH_COST + 1] > 0)
        report.embree_cost = embree_sah_cost(&workload->mesh);
    workload_destroy(workload);
    mesh_destroy(&mesh);

    (request.json ? report_json : report_table)(&report);
    for (enum provider provider = 0; provider < PROVIDER_COUNT; provider++)
        if (report.results[provider].wrong_hits || report.results[provider].wrong_pictures)
            return STATUS_FAILURE;
    return 0;
}

int main(int argc, char **argv)
{
    return finish_command(run_benchmark(argc, argv));
}
