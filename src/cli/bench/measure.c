#include "cli/bench/measure.h"

#include "cli/bench/comparison.h"
#include "cli/common/command.h"
#include "os/clock.h"

#include "bench_large_comp.h"

#include <stdlib.h>

/* The host's rows are slow and steady. */
#define HOST_RUNS 5

const char *const provider_names[PROVIDER_COUNT] = {[PROVIDER_LAYER] = "layer", [PROVIDER_DRIVER] = "driver"};

/* Traces the whole mesh. Returns millions of rays a second. */
static double trace_mesh(const struct bench *bench, unsigned rows, const struct accel_struct *blas,
                         enum ray_kind kind, const char *subject)
{
    struct build tlas = build_mesh_tlas(bench, blas);
    double rate = trace_and_check(bench, rows, tlas.accel_structs, kind, subject);
    build_destroy(bench->gpu, &tlas);
    return rate;
}

static void check_mesh(const struct bench *bench, const struct accel_struct *blas, const char *subject)
{
    trace_mesh(bench, 0, blas, RAYS_CAMERA, subject);
}

/* The memory's bandwidth, to compare the other copies with. */
static void measure_buffer_copy(const struct bench *bench, VkDeviceSize size)
{
    const struct gpu *gpu = bench->gpu;
    struct buffer source = buffer_create(gpu, size), copy = buffer_create(gpu, size);
    buffer_fill(gpu, &source, 1);
    struct timer timer = timer_start(bench, ROWS_COPIES);
    while (timer_next(&timer))
        vkCmdCopyBuffer(gpu->commands, source.handle, copy.handle, 1,
                        &(VkBufferCopy){source.offset, copy.offset, size});
    set_figure(bench, ROWS_COPIES, FIGURE_BUFFER_COPY, timer.device);
    buffer_destroy(gpu, &copy);
    buffer_destroy(gpu, &source);
}

static void measure_clone(const struct bench *bench, const struct accel_struct *source)
{
    struct accel_struct clone = time_copy(bench, ROWS_COPIES, FIGURE_CLONE, source, source->storage.size,
                                          VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    check_mesh(bench, &clone, "clone");
    accel_struct_destroy(bench->gpu, &clone);
}

static void measure_serialization(const struct bench *bench, const struct accel_struct *source)
{
    const struct gpu *gpu = bench->gpu;
    struct buffer data = buffer_create(
        gpu,
        accel_struct_query_size(gpu, source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR));
    VkCopyAccelerationStructureToMemoryInfoKHR save = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
        .src = source->handle,
        .dst.deviceAddress = data.address,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
    };
    struct timer timer = timer_start(bench, ROWS_COPIES);
    while (timer_next(&timer))
        gpu->CmdCopyAccelerationStructureToMemoryKHR(gpu->commands, &save);
    set_figure(bench, ROWS_COPIES, FIGURE_SERIALIZE, timer.device);

    struct {
        uint8_t uuids[2][VK_UUID_SIZE];
        uint64_t serialized_size, deserialized_size;
    } header;
    buffer_download(gpu, &data, NULL, 1, sizeof(header), &header);
    struct accel_struct loaded = accel_struct_create(gpu, header.deserialized_size);
    VkCopyMemoryToAccelerationStructureInfoKHR load = {
        .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
        .src.deviceAddress = data.address,
        .dst = loaded.handle,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
    };
    timer = timer_start(bench, ROWS_COPIES);
    while (timer_next(&timer))
        gpu->CmdCopyMemoryToAccelerationStructureKHR(gpu->commands, &load);
    set_figure(bench, ROWS_COPIES, FIGURE_DESERIALIZE, timer.device);

    check_mesh(bench, &loaded, "deserialized copy");
    accel_struct_destroy(gpu, &loaded);
    buffer_destroy(gpu, &data);
}

/* Builds with one preference, compacts, traces and, after a fast-trace build, copies. */
static void measure_preference(const struct bench *bench, bool fast_trace)
{
    const struct gpu *gpu = bench->gpu;
    const char *subject = fast_trace ? "fast trace" : "fast build";
    unsigned copies = fast_trace ? ROWS_COPIES : 0;
    unsigned split = fast_trace ? ROWS_SPLIT : 0;
    if (!rows_selected(bench, ROWS_BUILD | ROWS_TRACE | ROWS_SAH | copies | split))
        return;

    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    struct build build =
        build_create(gpu, &geometry, 1, (fast_trace ? FAST_TRACE : FAST_BUILD) | ALLOW_COMPACTION);
    time_build(bench, ROWS_BUILD, FIGURE_BUILD + fast_trace, &build);

    struct accel_struct compacted = time_compaction(bench, copies, build.accel_structs);
    VkDeviceSize size = compacted.storage.size;
    double triangles = geometry.range.primitiveCount;
    set_figure(bench, ROWS_BUILD, FIGURE_COMPACTED_BYTES + fast_trace, (double)size / triangles);
    set_figure(bench, ROWS_BUILD, FIGURE_BUILD_BYTES + fast_trace,
               (double)(build.storage.size + build.scratch.size) / triangles);
    build_destroy(gpu, &build);
    measure_sah_cost(bench, FIGURE_SAH_COST + fast_trace, &compacted);

    set_figure(bench, ROWS_TRACE, FIGURE_CAMERA_RAYS + fast_trace,
               trace_mesh(bench, ROWS_TRACE, &compacted, RAYS_CAMERA, subject));
    if (rows_selected(bench, ROWS_TRACE))
        set_figure(bench, ROWS_TRACE, FIGURE_SCATTERED_RAYS + fast_trace,
                   trace_mesh(bench, ROWS_TRACE, &compacted, RAYS_SCATTERED, subject));
    if (rows_selected(bench, copies)) {
        measure_clone(bench, &compacted);
        measure_serialization(bench, &compacted);
        measure_buffer_copy(bench, align_up(size));
    }
    if (rows_selected(bench, split))
        measure_presplitting(bench, &compacted);
    accel_struct_destroy(gpu, &compacted);
}

/* Builds from a distorted mesh and updates to the true one, so that an update that does nothing gives wrong
 * hits. */
static void measure_update(const struct bench *bench)
{
    const struct gpu *gpu = bench->gpu;
    const struct mesh *mesh = &bench->workload->mesh;
    float lift = 0.01f * length(aabb_size(bench->workload->mesh_oracle.bounds));
    vec3 *moved = allocate(mesh->vertex_count, sizeof(*moved));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        moved[i] = add_scaled(mesh->vertices[i], UP, lift - 0.1f * mesh->vertices[i].y);
    struct buffer vertices = buffer_upload(gpu, moved, mesh->vertex_count * sizeof(*moved));
    free(moved);

    struct geometry geometry = mesh_geometry(bench, &vertices);
    struct build build = build_create(gpu, &geometry, 1, FAST_BUILD | ALLOW_UPDATE);
    build_run(gpu, &build);
    build.geometries[0] = mesh_geometry(bench, &bench->vertices);
    build.infos->mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    build.infos->srcAccelerationStructure = build.accel_structs->handle;
    time_build(bench, ROWS_UPDATE, FIGURE_UPDATE, &build);

    check_mesh(bench, build.accel_structs, "update");
    build_destroy(gpu, &build);
    buffer_destroy(gpu, &vertices);
}

static void measure_whole_mesh(struct bench *bench)
{
    upload_mesh(bench);
    measure_preference(bench, false);
    measure_preference(bench, true);
    if (rows_selected(bench, ROWS_UPDATE))
        measure_update(bench);
    if (rows_selected(bench, ROWS_REBRAID))
        measure_rebraiding(bench);
    release_mesh(bench);
}

static void measure_instances(const struct bench *bench, const struct build *batch)
{
    struct build tlas = time_tlas_build(bench, ROWS_INSTANCES, FIGURE_TLAS, &bench->workload->instance_oracle,
                                        batch->accel_structs, FAST_TRACE);
    set_figure(bench, ROWS_INSTANCES, FIGURE_INSTANCE_RAYS,
               trace_and_check(bench, ROWS_INSTANCES, tlas.accel_structs, RAYS_INSTANCES, "instances"));
    build_destroy(bench->gpu, &tlas);
}

static void measure_small_blases(const struct bench *bench)
{
    const struct gpu *gpu = bench->gpu;
    const struct mesh *batch_mesh = &bench->workload->batch_mesh;
    struct buffer vertices =
        buffer_upload(gpu, batch_mesh->vertices, batch_mesh->vertex_count * sizeof(vec3));
    struct build batch =
        create_batch_build(bench, &vertices, bench->workload->settings.batch, SMALL_BLAS_TRIANGLES);

    set_figure(bench, ROWS_BATCH, FIGURE_BATCH_RECORDING,
               time_build(bench, ROWS_BATCH, FIGURE_BATCH, &batch).recording);
    measure_instances(bench, &batch);
    build_destroy(gpu, &batch);
    buffer_destroy(gpu, &vertices);
}

static double time_shader_module(const struct gpu *gpu)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = sizeof(bench_large_comp),
        .pCode = bench_large_comp,
    };
    VkShaderModule module;
    double start = os_clock_seconds();
    CHECK(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    double seconds = os_clock_seconds() - start;
    vkDestroyShaderModule(gpu->device, module, NULL);
    return seconds;
}

static void time_host(const struct bench *bench, unsigned figure, double (*work)(const struct gpu *))
{
    double best = INFINITY;
    for (uint32_t run = 0; run < HOST_RUNS && run < bench->workload->settings.run_limits.runs; run++)
        best = fmin(best, work(bench->gpu));
    set_figure(bench, ROWS_HOST, figure, 1e3 * best);
}

void measure(const struct gpu *gpu, const struct workload *workload, struct results *results)
{
    results->measured = true;
    results->used_ray_pipelines = gpu->uses_ray_pipelines;

    uint32_t side = workload->settings.side;
    struct bench bench = {
        .gpu = gpu, .workload = workload, .results = results, .tracer = tracer_create(gpu, side)};
    results->statistic_count =
        tracer_statistics(gpu, &bench.tracer, results->statistics, LENGTH(results->statistics));
    for (int kind = 0; kind < RAY_KINDS; kind++)
        if (workload->ray_sets[kind].rays)
            bench.rays[kind] =
                buffer_upload(gpu, workload->ray_sets[kind].rays, sizeof(struct ray) * side * side);

    if (rows_selected(&bench, ROWS_OF_WHOLE_MESH))
        measure_whole_mesh(&bench);
    if (rows_selected(&bench, ROWS_OF_SMALL_BLASES))
        measure_small_blases(&bench);
    if (rows_selected(&bench, ROWS_HOST))
        time_host(&bench, FIGURE_DEVICE_CREATION, gpu_time_creation);
    if (rows_selected(&bench, ROWS_HOST) && !gpu->uses_ray_pipelines)
        time_host(&bench, FIGURE_SHADER_MODULE, time_shader_module);

    for (int kind = 0; kind < RAY_KINDS; kind++)
        buffer_destroy(gpu, &bench.rays[kind]);
    tracer_destroy(gpu, &bench.tracer);
}
