#include "cli/client/pipeline.h"
#include "cli/common/command.h"
#include "cli/common/output.h"
#include "cli/mesh/load.h"
#include "cli/render/device_scene.h"
#include "cli/render/picture.h"
#include "os/clock.h"
#include "os/process/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "render_heat_comp.h"
#include "render_path_comp.h"

#define MAX_SIDE 8192

/* Few enough that no submission meets a driver's watchdog, and that progress moves on a CPU. */
#define GPU_PIXELS_PER_DISPATCH (1u << 21)
#define CPU_PIXELS_PER_DISPATCH (1u << 16)

static const char help[] =
    "Usage: coppice render [OPTION]... [MESH]\n"
    "Path-trace a mesh (OBJ, PLY, glTF and others) or, with none, the built-in scene.\n\n"
    "  -o, --output PNG where to save the picture (coppice.png)\n"
    "  --size WxH       in pixels (1920x1080; 640x360 on a CPU)\n"
    "  --samples N      paths for each pixel (256; on a CPU 3, or 12 for a mesh)\n"
    "  --bounces N      diffuse bounces on each path (4; 1 on a CPU)\n"
    "  --heatmap        draw how many nodes and leaves each camera ray is tested against\n"
    "  --save FILE      serialize the mesh's BLAS, or the built-in scene's TLAS\n"
    "  --driver         use the driver's own ray queries in place of the layer's\n" DEVICE_HELP
    "  --help           print this text\n";

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},  {"size", required_argument, NULL, 's'},
    {"samples", required_argument, NULL, 'n'}, {"bounces", required_argument, NULL, 'b'},
    {"driver", no_argument, NULL, 'r'},        {"device", required_argument, NULL, 'd'},
    {"heatmap", no_argument, NULL, 'm'},       {"save", required_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},          {0},
};

struct request {
    const char *mesh, *output, *save, *device;
    bool heatmap;
    enum provider provider;
    uint32_t width, height, samples, bounces; /* 0 where the device decides */
    uint32_t pixels_per_dispatch;
};

static void parse_size(struct request *request, char *text)
{
    char *times = strchr(text, 'x');
    if (!times)
        fail_usage("--size takes a width and a height, such as 800x450, not '%s'", text);
    *times = '\0';
    request->width = parse_count("--size", text, MAX_SIDE);
    request->height = parse_count("--size", times + 1, MAX_SIDE);
}

static struct request parse_request(int argc, char **argv)
{
    struct request request = {.output = "coppice.png", .provider = PROVIDER_LAYER};
    for (int option; (option = next_option(argc, argv, "ho:", options, help)) != -1;) {
        if (option == 'o')
            request.output = optarg;
        else if (option == 's')
            parse_size(&request, optarg);
        else if (option == 'n')
            request.samples = parse_count("--samples", optarg, 1u << 16);
        else if (option == 'b')
            request.bounces = parse_count("--bounces", optarg, 16);
        else if (option == 'r')
            request.provider = PROVIDER_DRIVER;
        else if (option == 'm')
            request.heatmap = true;
        else if (option == 'v')
            request.save = optarg;
        else
            request.device = optarg;
    }
    if (request.provider == PROVIDER_DRIVER && (request.heatmap || request.save))
        fail_usage("%s needs the layer's acceleration structures, and so cannot go with --driver",
                   request.heatmap ? "--heatmap" : "--save");
    if (request.save && strcmp(request.save, request.output) == 0)
        fail_usage("the picture and the acceleration structure cannot go to the same file");
    picture_require_png_name(request.output);
    request.mesh = optional_operand(argc, argv);
    return request;
}

static void apply_device_defaults(struct request *request, const struct physical_device *physical_device)
{
    bool cpu = physical_device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (!request->width) {
        request->width = cpu ? 640 : 1920;
        request->height = cpu ? 360 : 1080;
    }
    if (!request->samples)
        request->samples = !cpu ? 256 : request->mesh ? 12 : 3;
    if (!request->bounces)
        request->bounces = cpu ? 1 : 4;
    request->pixels_per_dispatch = cpu ? CPU_PIXELS_PER_DISPATCH : GPU_PIXELS_PER_DISPATCH;
}

/* A terminal sees one line count up; a log gets a line for each quarter. */
static void show_progress(uint64_t before, uint64_t after, uint64_t total)
{
    if (os_stderr_is_terminal())
        fprintf(stderr, after < total ? "\rtracing %" PRIu64 "%%" : "\r\033[K", 100 * after / total);
    else if (4 * before / total != 4 * after / total)
        fprintf(stderr, "tracing %" PRIu64 "%%\n", 100 * after / total);
}

static uint32_t groups_for(uint32_t pixels)
{
    return (pixels + GROUP_SIDE - 1) / GROUP_SIDE;
}

struct trace_seconds {
    double compilation, device;
};

/* Fills the picture's pixels. */
static struct trace_seconds trace(const struct gpu *gpu, const struct request *request, struct view view,
                                  const struct device_scene *device_scene, struct picture *picture)
{
    struct shader shader = picture->is_heatmap ? SHADER(render_heat_comp) : SHADER(render_path_comp);
    double start = os_clock_seconds();
    struct pipeline pipeline = compute_pipeline_create(gpu, shader, sizeof(struct frame), 0);
    struct trace_seconds seconds = {.compilation = os_clock_seconds() - start};
    pipeline_set_tlas(gpu, &pipeline, device_scene->tlas.accel_structs);
    uint32_t pixel_count = picture->width * picture->height;
    struct buffer pixels = buffer_create(gpu, pixel_count * sizeof(struct pixel));
    buffer_fill(gpu, &pixels, 0);

    struct frame frame = {.view = view,
                          .surfaces = device_scene->surfaces.address,
                          .pixels = pixels.address,
                          .tlas = device_scene->tlas.accel_structs->address,
                          .width = picture->width,
                          .height = picture->height,
                          .bounces = request->bounces};
    uint32_t band = GROUP_SIDE * groups_for(request->pixels_per_dispatch / frame.width);
    uint64_t rows_done = 0;

    /* lavapipe compiles a shader at its first dispatch, even of no workgroups. */
    gpu_begin(gpu);
    pipeline_bind(gpu, &pipeline, &frame);
    vkCmdDispatch(gpu->commands, 0, 0, 0);
    seconds.compilation += gpu_finish(gpu);

    for (; frame.sample_index < picture->samples; frame.sample_index++) {
        for (frame.first_row = 0; frame.first_row < frame.height; frame.first_row += band) {
            uint32_t rows = frame.height - frame.first_row < band ? frame.height - frame.first_row : band;
            gpu_begin(gpu);
            pipeline_bind(gpu, &pipeline, &frame);
            vkCmdDispatch(gpu->commands, groups_for(frame.width), groups_for(rows), 1);
            seconds.device += gpu_finish(gpu);
            show_progress(rows_done, rows_done + rows, (uint64_t)frame.height * picture->samples);
            rows_done += rows;
        }
    }
    picture->pixels = allocate(pixel_count, sizeof(struct pixel));
    buffer_download(gpu, &pixels, NULL, pixel_count, sizeof(struct pixel), picture->pixels);
    buffer_destroy(gpu, &pixels);
    pipeline_destroy(gpu, &pipeline);
    return seconds;
}

static void print_summary(const struct scene *scene, const struct device_scene *device_scene,
                          const struct picture *picture, struct trace_seconds tracing)
{
    uint64_t stored = 0, placed = 0, rays = 0;
    for (uint32_t i = 0; i < scene->model_count; i++)
        stored += scene->models[i].mesh.triangle_count;
    for (uint32_t i = 0; i < scene->object_count; i++)
        placed += scene->models[scene->objects[i].model].mesh.triangle_count;
    for (uint32_t i = 0; i < picture->width * picture->height; i++)
        rays += picture->pixels[i].rays;

    printf("scene    %" PRIu64 " triangles; %u instances make them %" PRIu64 "\n", stored,
           scene->object_count, placed);
    printf("build    %.1f ms, %.1f MB\n", 1e3 * device_scene->seconds.device,
           1e-6 * (double)(device_scene->blases.storage.size + device_scene->tlas.storage.size));
    printf("trace    %" PRIu64 " rays in %.2f s, %.2f Mrays/s\n", rays, tracing.device,
           1e-6 * (double)rays / tracing.device);
    printf("compile  %.2f s waited for the builds' kernels, %.2f s for the shader\n",
           device_scene->seconds.compilation, tracing.compilation);
    if (picture->is_heatmap) {
        struct heat heat = picture_heat(picture);
        printf("heat     %.1f nodes and %.1f leaves a ray; white is %.0f of both\n", heat.nodes, heat.leaves,
               heat.max_steps);
    }
}

static void save_structure(const struct gpu *gpu, const struct accel_struct *structure, const char *path)
{
    size_t size;
    void *data = accel_struct_serialize(gpu, structure, &size);
    struct output output = output_open(path);
    output_close(&output, fwrite(data, 1, size, output.file) == size);
    free(data);
}

int main(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    struct mesh mesh = request.mesh ? mesh_load(request.mesh) : (struct mesh){0};
    output_require_file(request.output, request.mesh);
    if (request.save)
        output_require_file(request.save, request.mesh);

    struct instance instance = instance_create(request.provider);
    const struct physical_device *physical_device = instance_choose_device(&instance, request.device);
    struct gpu gpu = gpu_create(physical_device, request.provider, false);
    apply_device_defaults(&request, physical_device);

    struct scene scene = request.mesh
                             ? scene_create_from_mesh(mesh, (float)request.width / (float)request.height)
                             : scene_create_builtin();
    struct device_scene device_scene = device_scene_create(&gpu, &scene);
    struct picture picture = {request.width, request.height, request.samples, NULL, request.heatmap};
    struct trace_seconds seconds = trace(&gpu, &request, scene.view, &device_scene, &picture);
    if (request.save)
        save_structure(&gpu,
                       request.mesh ? device_scene.blases.accel_structs : device_scene.tlas.accel_structs,
                       request.save);
    picture_save(&picture, request.output);

    printf("device   %s, with the %s's ray queries\n", physical_device->properties.deviceName,
           physical_device->taken_over ? "layer" : "driver");
    print_summary(&scene, &device_scene, &picture, seconds);
    printf("picture  %s, %ux%u, %u samples\n", request.output, picture.width, picture.height,
           picture.samples);

    free(picture.pixels);
    device_scene_destroy(&gpu, &device_scene);
    scene_destroy(&scene);
    gpu_destroy(&gpu);
    instance_destroy(&instance);
    return finish_command(EXIT_SUCCESS);
}
