#include "cli/bench/measure.h"

#include "cli/bench/rivals.h"
#include "cli/common/command.h"
#include "os/clock.h"

#include "bench_large_comp.h"

#include <stdlib.h>

/* The host's rows are slow and steady. */
#define HOST_RUNS 5

/* Traces the whole mesh. Returns millions of rays a second. */
static double trace_mesh(const struct bench *bench, unsigned rows, const struct structure *bottom,
                         enum ray_kind kind, const char *subject)
{
    struct build top = place_mesh(bench, bottom);
    double rate = trace(bench, rows, top.structures, kind, subject);
    build_destroy(bench->gpu, &top);
    return rate;
}

static void check_mesh(const struct bench *bench, const struct structure *bottom, const char *subject)
{
    trace_mesh(bench, 0, bottom, RAYS_CAMERA, subject);
}

/* What the device's memory allows. */
static void measure_buffer_copy(const struct bench *bench, VkDeviceSize size)
{
    const struct gpu *gpu = bench->gpu;
    struct buffer source = buffer_create(gpu, size), copy = buffer_create(gpu, size);
    buffer_fill(gpu, &source, 1);
    struct timer timer = timer_start(bench, ROWS_COPIES);
    while (timer_next(&timer))
        vkCmdCopyBuffer(gpu->commands, source.handle, copy.handle, 1,
                        &(VkBufferCopy){source.offset, copy.offset, size});
    note(bench, ROWS_COPIES, FIGURE_BUFFER_COPY, timer.device);
    buffer_destroy(gpu, &copy);
    buffer_destroy(gpu, &source);
}

static void measure_clone(const struct bench *bench, const struct structure *source)
{
    struct structure clone = time_copy(bench, ROWS_COPIES, FIGURE_CLONE, source, source->storage.size,
                                       VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    check_mesh(bench, &clone, "clone");
    structure_destroy(bench->gpu, &clone);
}

static void measure_serialization(const struct bench *bench, const struct structure *source)
{
    const struct gpu *gpu = bench->gpu;
    struct buffer data = buffer_create(
        gpu, structure_query(gpu, source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR));
    VkCopyAccelerationStructureToMemoryInfoKHR save = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
        .src = source->handle,
        .dst.deviceAddress = data.address,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
    };
    struct timer timer = timer_start(bench, ROWS_COPIES);
    while (timer_next(&timer))
        gpu->CmdCopyAccelerationStructureToMemoryKHR(gpu->commands, &save);
    note(bench, ROWS_COPIES, FIGURE_SERIALIZE, timer.device);

    struct {
        uint8_t uuids[2][VK_UUID_SIZE];
        uint64_t serialized_size, deserialized_size;
    } header;
    buffer_download(gpu, &data, NULL, 1, sizeof(header), &header);
    struct structure loaded = structure_create(gpu, header.deserialized_size);
    VkCopyMemoryToAccelerationStructureInfoKHR load = {
        .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
        .src.deviceAddress = data.address,
        .dst = loaded.handle,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
    };
    timer = timer_start(bench, ROWS_COPIES);
    while (timer_next(&timer))
        gpu->CmdCopyMemoryToAccelerationStructureKHR(gpu->commands, &load);
    note(bench, ROWS_COPIES, FIGURE_DESERIALIZE, timer.device);

    check_mesh(bench, &loaded, "deserialized copy");
    structure_destroy(gpu, &loaded);
    buffer_destroy(gpu, &data);
}

/* Builds with one preference, compacts, traces and, after a fast-trace build, copies. */
static void measure_preference(const struct bench *bench, bool fast_trace)
{
    const struct gpu *gpu = bench->gpu;
    const char *subject = fast_trace ? "fast trace" : "fast build";
    unsigned copies = fast_trace ? ROWS_COPIES : 0;
    unsigned split = fast_trace ? ROWS_SPLIT : 0;
    if (!chosen(bench, ROWS_BUILD | ROWS_TRACE | ROWS_SAH | copies | split))
        return;

    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    struct build build =
        build_create(gpu, &geometry, 1, (fast_trace ? FAST_TRACE : FAST_BUILD) | ALLOW_COMPACTION);
    time_build(bench, ROWS_BUILD, FIGURE_BUILD + fast_trace, &build);

    struct structure compacted = time_compaction(bench, copies, build.structures);
    VkDeviceSize size = compacted.storage.size;
    double triangles = geometry.range.primitiveCount;
    note(bench, ROWS_BUILD, FIGURE_COMPACTED_BYTES + fast_trace, (double)size / triangles);
    note(bench, ROWS_BUILD, FIGURE_BUILD_BYTES + fast_trace,
         (double)(build.storage.size + build.scratch.size) / triangles);
    build_destroy(gpu, &build);
    note_sah_cost(bench, FIGURE_SAH_COST + fast_trace, &compacted);

    note(bench, ROWS_TRACE, FIGURE_CAMERA_RAYS + fast_trace,
         trace_mesh(bench, ROWS_TRACE, &compacted, RAYS_CAMERA, subject));
    if (chosen(bench, ROWS_TRACE))
        note(bench, ROWS_TRACE, FIGURE_SCATTERED_RAYS + fast_trace,
             trace_mesh(bench, ROWS_TRACE, &compacted, RAYS_SCATTERED, subject));
    if (chosen(bench, copies)) {
        measure_clone(bench, &compacted);
        measure_serialization(bench, &compacted);
        measure_buffer_copy(bench, align_up(size));
    }
    if (chosen(bench, split))
        measure_presplitting(bench, &compacted);
    structure_destroy(gpu, &compacted);
}

/* Builds from a squashed and lifted mesh and updates to the true one, so that an idle update shows. */
static void measure_update(const struct bench *bench)
{
    const struct gpu *gpu = bench->gpu;
    const struct mesh *mesh = &bench->workload->mesh;
    float lift = 0.01f * length(box_size(bench->workload->mesh_oracle.bounds));
    vec3 *moved = allocate(mesh->vertex_count, sizeof(*moved));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        moved[i] = along(mesh->vertices[i], UP, lift - 0.1f * mesh->vertices[i].y);
    struct buffer vertices = buffer_upload(gpu, moved, mesh->vertex_count * sizeof(*moved));
    free(moved);

    struct geometry geometry = mesh_geometry(bench, &vertices);
    struct build build = build_create(gpu, &geometry, 1, FAST_BUILD | ALLOW_UPDATE);
    build_run(gpu, &build);
    build.geometries[0] = mesh_geometry(bench, &bench->vertices);
    build.infos->mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    build.infos->srcAccelerationStructure = build.structures->handle;
    time_build(bench, ROWS_UPDATE, FIGURE_UPDATE, &build);

    check_mesh(bench, build.structures, "update");
    build_destroy(gpu, &build);
    buffer_destroy(gpu, &vertices);
}

static void measure_whole_mesh(struct bench *bench)
{
    const struct mesh *mesh = &bench->workload->mesh;
    bench->vertices = buffer_upload(bench->gpu, mesh->vertices, mesh->vertex_count * sizeof(vec3));
    bench->indices =
        buffer_upload(bench->gpu, mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
    measure_preference(bench, false);
    measure_preference(bench, true);
    if (chosen(bench, ROWS_UPDATE))
        measure_update(bench);
    if (chosen(bench, ROWS_REBRAID))
        measure_rebraiding(bench);
    buffer_destroy(bench->gpu, &bench->indices);
    buffer_destroy(bench->gpu, &bench->vertices);
}

static void measure_instances(const struct bench *bench, const struct build *batch)
{
    struct build top = time_top_level(bench, ROWS_INSTANCES, FIGURE_TOP_LEVEL,
                                      &bench->workload->instance_oracle, batch->structures, FAST_TRACE);
    note(bench, ROWS_INSTANCES, FIGURE_INSTANCE_RAYS,
         trace(bench, ROWS_INSTANCES, top.structures, RAYS_INSTANCES, "instances"));
    build_destroy(bench->gpu, &top);
}

static void measure_small_structures(const struct bench *bench)
{
    const struct gpu *gpu = bench->gpu;
    const struct mesh *soup = &bench->workload->soup;
    struct buffer vertices = buffer_upload(gpu, soup->vertices, soup->vertex_count * sizeof(vec3));
    struct build batch = soup_build(bench, &vertices, bench->workload->settings.batch, SMALL_TRIANGLES);

    note(bench, ROWS_BATCH, FIGURE_BATCH_RECORDING,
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
    for (uint32_t run = 0; run < HOST_RUNS && run < bench->workload->settings.effort.runs; run++)
        best = fmin(best, work(bench->gpu));
    note(bench, ROWS_HOST, figure, 1e3 * best);
}

void measure(const struct gpu *gpu, const struct workload *workload, struct results *results)
{
    results->measured = true;
    results->used_pipelines = gpu->uses_pipelines;

    uint32_t side = workload->settings.side;
    struct bench bench = {
        .gpu = gpu, .workload = workload, .results = results, .tracer = tracer_create(gpu, side)};
    results->statistic_count =
        tracer_statistics(gpu, &bench.tracer, results->statistics, LENGTH(results->statistics));
    for (int kind = 0; kind < RAY_KINDS; kind++)
        if (workload->ray_sets[kind].rays)
            bench.rays[kind] =
                buffer_upload(gpu, workload->ray_sets[kind].rays, sizeof(struct ray) * side * side);

    if (chosen(&bench, ROWS_OF_WHOLE_MESH))
        measure_whole_mesh(&bench);
    if (chosen(&bench, ROWS_OF_SMALL_STRUCTURES))
        measure_small_structures(&bench);
    if (chosen(&bench, ROWS_HOST))
        time_host(&bench, FIGURE_DEVICE_CREATION, gpu_time_creation);
    if (chosen(&bench, ROWS_HOST) && !gpu->uses_pipelines)
        time_host(&bench, FIGURE_SHADER_MODULE, time_shader_module);

    for (int kind = 0; kind < RAY_KINDS; kind++)
        buffer_destroy(gpu, &bench.rays[kind]);
    tracer_destroy(gpu, &bench.tracer);
}
