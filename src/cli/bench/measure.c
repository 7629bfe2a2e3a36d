#include "cli/bench/measure.h"

#include "cli/bench/tracer.h"
#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>

/* A slow row stops repeating after this long, once it has had its least runs. */
#define ROW_SECONDS 1.5
#define LEAST_RUNS 3

#define WRONG_HITS_SHOWN 3

struct bench {
    const struct gpu *gpu;
    const struct workload *workload;
    struct results *results;
    struct tracer tracer;
    struct buffer rays[RAY_KINDS];
    struct buffer vertices, indices;
};

/* Keeps the best times, in milliseconds, of the commands that a loop on timer_next records. */
struct timer {
    const struct gpu *gpu;
    uint32_t runs, runs_begun;
    double start, recording_start;
    double device, recording;
};

static bool chosen(const struct bench *bench, unsigned rows)
{
    return bench->workload->settings.rows & rows;
}

static void note(const struct bench *bench, unsigned rows, unsigned figure, double value)
{
    if (chosen(bench, rows))
        bench->results->figures[figure] = value;
}

/* Work that only other rows need runs once. */
static struct timer timer_start(const struct bench *bench, unsigned rows)
{
    return (struct timer){
        .gpu = bench->gpu,
        .runs = chosen(bench, rows) ? bench->workload->settings.runs : 1,
        .start = seconds_now(),
        .device = INFINITY,
        .recording = INFINITY,
    };
}

static bool timer_next(struct timer *timer)
{
    if (timer->runs_begun > 0) {
        timer->recording = fmin(timer->recording, 1e3 * (seconds_now() - timer->recording_start));
        timer->device = fmin(timer->device, 1e3 * gpu_finish(timer->gpu));
    }
    if (timer->runs_begun == timer->runs ||
        (timer->runs_begun >= LEAST_RUNS && seconds_now() - timer->start > ROW_SECONDS))
        return false;
    timer->runs_begun++;
    gpu_begin(timer->gpu);
    timer->recording_start = seconds_now();
    return true;
}

static struct timer time_build(const struct bench *bench, unsigned rows, unsigned figure,
                               const struct build *build)
{
    struct timer timer = timer_start(bench, rows);
    while (timer_next(&timer))
        build_record(bench->gpu, build);
    note(bench, rows, figure, timer.device);
    return timer;
}

static void check_hits(const struct bench *bench, const struct ray_set *set, const char *subject)
{
    struct hit hits[SAMPLE_COUNT];
    buffer_download(bench->gpu, &bench->tracer.hits, set->samples, SAMPLE_COUNT, sizeof(*hits), hits);
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const struct hit *hit = &hits[i];
        const char *fault = oracle_judge(set->oracle, &set->rays[set->samples[i]], set->limits[i], hit);
        if (fault && wrong++ < WRONG_HITS_SHOWN)
            fprintf(
                stderr,
                "coppice: %s, %s: ray %u: %s (instance %u, primitive %d, t %.9g; a hit is due by t %.9g)\n",
                bench->gpu->adapter->taken_over ? "layer" : "driver", subject, set->samples[i], fault,
                hit->instance, (int)hit->primitive, hit->t, set->limits[i]);
        bench->results->rays_that_hit += hit->primitive != NO_HIT;
    }
    bench->results->rays_checked += SAMPLE_COUNT;
    bench->results->wrong_hits += wrong;
}

/* Traces and checks. Returns millions of rays a second. */
static double trace(const struct bench *bench, unsigned rows, const struct structure *top, enum ray_kind kind,
                    const char *subject)
{
    /* Neither a hit nor a miss, so that an earlier trace's answers cannot pass for this one's. */
    buffer_fill(bench->gpu, &bench->tracer.hits, NO_HIT - 1);
    program_set_scene(bench->gpu, &bench->tracer.program, top);
    struct timer timer = timer_start(bench, rows);
    while (timer_next(&timer))
        tracer_record(bench->gpu, &bench->tracer, &bench->rays[kind]);
    check_hits(bench, &bench->workload->ray_sets[kind], subject);
    return 1e-3 * bench->tracer.side * bench->tracer.side / timer.device;
}

/* The same, for the whole mesh under one instance. */
static double trace_mesh(const struct bench *bench, unsigned rows, const struct structure *bottom,
                         enum ray_kind kind, const char *subject)
{
    const struct gpu *gpu = bench->gpu;
    VkAccelerationStructureInstanceKHR instance = instance_of(bottom, IDENTITY, 0);
    struct buffer instances = buffer_upload(gpu, &instance, sizeof(instance));
    struct geometry geometry = instance_geometry(instances.address, 1);
    struct build top = build_create(gpu, &geometry, 1, FAST_TRACE);
    build_run(gpu, &top);
    double rate = trace(bench, rows, top.structures, kind, subject);
    build_destroy(gpu, &top);
    buffer_destroy(gpu, &instances);
    return rate;
}

static void check_mesh(const struct bench *bench, const struct structure *bottom, const char *subject)
{
    trace_mesh(bench, 0, bottom, RAYS_CAMERA, subject);
}

static struct geometry mesh_geometry(const struct bench *bench, const struct buffer *vertices)
{
    const struct mesh *mesh = &bench->workload->mesh;
    return triangle_geometry(vertices->address, mesh->vertex_count, bench->indices.address,
                             mesh->triangle_count);
}

static struct structure time_copy(const struct bench *bench, unsigned rows, unsigned figure,
                                  const struct structure *source, VkDeviceSize size,
                                  VkCopyAccelerationStructureModeKHR mode)
{
    struct structure copy = structure_create(bench->gpu, size);
    VkCopyAccelerationStructureInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
        .src = source->handle,
        .dst = copy.handle,
        .mode = mode,
    };
    struct timer timer = timer_start(bench, rows);
    while (timer_next(&timer))
        bench->gpu->CmdCopyAccelerationStructureKHR(bench->gpu->commands, &info);
    note(bench, rows, figure, timer.device);
    return copy;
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
    if (!chosen(bench, ROWS_BUILD | ROWS_TRACE | copies))
        return;

    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    struct build build =
        build_create(gpu, &geometry, 1, (fast_trace ? FAST_TRACE : FAST_BUILD) | ALLOW_COMPACTION);
    time_build(bench, ROWS_BUILD, FIGURE_BUILD + fast_trace, &build);

    VkDeviceSize size =
        structure_query(gpu, build.structures, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR);
    struct structure compacted = time_copy(bench, copies, FIGURE_COMPACT, build.structures, size,
                                           VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
    double triangles = geometry.range.primitiveCount;
    note(bench, ROWS_BUILD, FIGURE_COMPACTED_BYTES + fast_trace, (double)size / triangles);
    note(bench, ROWS_BUILD, FIGURE_BUILD_BYTES + fast_trace,
         (double)(build.storage.size + build.scratch.size) / triangles);
    build_destroy(gpu, &build);

    note(bench, ROWS_TRACE, FIGURE_CAMERA_RAYS + fast_trace,
         trace_mesh(bench, ROWS_TRACE, &compacted, RAYS_CAMERA, subject));
    if (chosen(bench, ROWS_TRACE))
        note(bench, ROWS_TRACE, FIGURE_SCATTERED_RAYS + fast_trace,
             trace_mesh(bench, ROWS_TRACE, &compacted, RAYS_SCATTERED, subject));
    if (chosen(bench, copies)) {
        measure_clone(bench, &compacted);
        measure_serialization(bench, &compacted);
    }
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
    buffer_destroy(bench->gpu, &bench->indices);
    buffer_destroy(bench->gpu, &bench->vertices);
}

static void measure_instances(const struct bench *bench, const struct build *batch)
{
    const struct gpu *gpu = bench->gpu;
    uint32_t count = bench->workload->settings.instances;
    VkAccelerationStructureInstanceKHR *instances = allocate(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        const struct piece *piece = &bench->workload->instances[i];
        instances[i] = instance_of(&batch->structures[piece->first / SMALL_TRIANGLES], piece->transform, i);
    }
    struct buffer buffer = buffer_upload(gpu, instances, count * sizeof(*instances));
    free(instances);

    struct geometry geometry = instance_geometry(buffer.address, count);
    struct build top = build_create(gpu, &geometry, 1, FAST_TRACE);
    time_build(bench, ROWS_INSTANCES, FIGURE_TOP_LEVEL, &top);
    note(bench, ROWS_INSTANCES, FIGURE_INSTANCE_RAYS,
         trace(bench, ROWS_INSTANCES, top.structures, RAYS_INSTANCES, "instances"));
    build_destroy(gpu, &top);
    buffer_destroy(gpu, &buffer);
}

static void measure_small_structures(const struct bench *bench)
{
    const struct gpu *gpu = bench->gpu;
    const struct mesh *soup = &bench->workload->soup;
    struct buffer vertices = buffer_upload(gpu, soup->vertices, soup->vertex_count * sizeof(vec3));
    uint32_t count = bench->workload->settings.batch, corners = 3 * SMALL_TRIANGLES;
    struct geometry *geometries = allocate(count, sizeof(*geometries));
    for (uint32_t i = 0; i < count; i++)
        geometries[i] =
            triangle_geometry(vertices.address + sizeof(vec3) * corners * i, corners, 0, SMALL_TRIANGLES);
    struct build batch = build_create(gpu, geometries, count, FAST_TRACE);
    free(geometries);

    note(bench, ROWS_BATCH, FIGURE_BATCH_RECORDING,
         time_build(bench, ROWS_BATCH, FIGURE_BATCH, &batch).recording);
    measure_instances(bench, &batch);
    build_destroy(gpu, &batch);
    buffer_destroy(gpu, &vertices);
}

void measure(const struct gpu *gpu, const struct workload *workload, struct results *results)
{
    *results = (struct results){.measured = true, .used_pipelines = gpu->uses_pipelines};
    results->figures[FIGURE_DEVICE_CREATION] = 1e3 * gpu->creation_seconds;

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

    for (int kind = 0; kind < RAY_KINDS; kind++)
        buffer_destroy(gpu, &bench.rays[kind]);
    tracer_destroy(gpu, &bench.tracer);
}
