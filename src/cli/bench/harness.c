#include "cli/bench/harness.h"

#include "cli/common/command.h"
#include "cli/inspect/serialized.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>

#define WRONG_HITS_SHOWN 3

bool rows_selected(const struct bench *bench, unsigned rows)
{
    return bench->workload->settings.rows & rows;
}

void set_figure(const struct bench *bench, unsigned rows, unsigned figure, double value)
{
    if (rows_selected(bench, rows))
        bench->results->figures[figure] = value;
}

struct timer timer_start(const struct bench *bench, unsigned rows)
{
    return (struct timer){
        .gpu = bench->gpu,
        .repetition.run_limits = rows_selected(bench, rows) ? bench->workload->settings.run_limits
                                                            : (struct run_limits){.runs = 1},
        .device = INFINITY,
        .recording = INFINITY,
    };
}

bool timer_next(struct timer *timer)
{
    if (timer->repetition.begun) {
        timer->recording = fmin(timer->recording, 1e3 * (os_clock_seconds() - timer->recording_start));
        timer->device = fmin(timer->device, 1e3 * gpu_finish(timer->gpu));
    }
    if (!repetition_next(&timer->repetition))
        return false;
    gpu_begin(timer->gpu);
    timer->recording_start = os_clock_seconds();
    return true;
}

struct timer time_build(const struct bench *bench, unsigned rows, unsigned figure, const struct build *build)
{
    struct timer timer = timer_start(bench, rows);
    while (timer_next(&timer))
        build_record(bench->gpu, build);
    set_figure(bench, rows, figure, timer.device);
    return timer;
}

static void check_hits(const struct bench *bench, const struct ray_set *set, const char *subject)
{
    struct hit hits[SAMPLE_COUNT];
    buffer_download(bench->gpu, &bench->tracer.hits, set->samples, SAMPLE_COUNT, sizeof(*hits), hits);
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const struct hit *hit = &hits[i];
        const char *fault = oracle_check_hit(set->oracle, &set->rays[set->samples[i]], set->max_t[i], hit);
        if (fault && wrong++ < WRONG_HITS_SHOWN)
            fprintf(
                stderr,
                "coppice: %s, %s: ray %u: %s (instance %u, primitive %d, t %.9g; a hit is due by t %.9g)\n",
                bench->gpu->physical_device->taken_over ? "layer" : "driver", subject, set->samples[i], fault,
                hit->instance, (int)hit->primitive, hit->t, set->max_t[i]);
        bench->results->rays_that_hit += hit->primitive != NO_HIT;
    }
    bench->results->rays_checked += SAMPLE_COUNT;
    bench->results->wrong_hits += wrong;
}

double trace_and_check(const struct bench *bench, unsigned rows, const struct accel_struct *tlas,
                       enum ray_kind kind, const char *subject)
{
    /* Neither a hit nor a miss, so that an earlier trace's answers cannot pass for this one's. */
    buffer_fill(bench->gpu, &bench->tracer.hits, NO_HIT - 1);
    pipeline_set_tlas(bench->gpu, &bench->tracer.pipeline, tlas);
    struct timer timer = timer_start(bench, rows);
    while (timer_next(&timer))
        tracer_record(bench->gpu, &bench->tracer, &bench->rays[kind]);
    check_hits(bench, &bench->workload->ray_sets[kind], subject);
    return 1e-3 * bench->tracer.side * bench->tracer.side / timer.device;
}

void upload_mesh(struct bench *bench)
{
    const struct mesh *mesh = &bench->workload->mesh;
    bench->vertices = buffer_upload(bench->gpu, mesh->vertices, mesh->vertex_count * sizeof(vec3));
    bench->indices =
        buffer_upload(bench->gpu, mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
}

void release_mesh(const struct bench *bench)
{
    buffer_destroy(bench->gpu, &bench->indices);
    buffer_destroy(bench->gpu, &bench->vertices);
}

struct geometry mesh_geometry(const struct bench *bench, const struct buffer *vertices)
{
    const struct mesh *mesh = &bench->workload->mesh;
    return triangle_geometry(vertices->address, mesh->vertex_count, bench->indices.address,
                             mesh->triangle_count);
}

struct build create_batch_build(const struct bench *bench, const struct buffer *vertices, uint32_t count,
                                uint32_t triangles)
{
    uint32_t corners = 3 * triangles;
    struct geometry *geometries = allocate(count, sizeof(*geometries));
    for (uint32_t i = 0; i < count; i++)
        geometries[i] =
            triangle_geometry(vertices->address + sizeof(vec3) * corners * i, corners, 0, triangles);
    struct build build = build_create(bench->gpu, geometries, count, FAST_TRACE);
    free(geometries);
    return build;
}

struct accel_struct time_copy(const struct bench *bench, unsigned rows, unsigned figure,
                              const struct accel_struct *source, VkDeviceSize size,
                              VkCopyAccelerationStructureModeKHR mode)
{
    struct accel_struct copy = accel_struct_create(bench->gpu, size);
    VkCopyAccelerationStructureInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
        .src = source->handle,
        .dst = copy.handle,
        .mode = mode,
    };
    struct timer timer = timer_start(bench, rows);
    while (timer_next(&timer))
        bench->gpu->CmdCopyAccelerationStructureKHR(bench->gpu->commands, &info);
    set_figure(bench, rows, figure, timer.device);
    return copy;
}

struct accel_struct time_compaction(const struct bench *bench, unsigned rows,
                                    const struct accel_struct *source)
{
    VkDeviceSize size =
        accel_struct_query_size(bench->gpu, source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR);
    return time_copy(bench, rows, FIGURE_COMPACT, source, size,
                     VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
}

struct build time_tlas_build(const struct bench *bench, unsigned rows, unsigned figure,
                             const struct oracle *oracle, const struct accel_struct *blases,
                             VkBuildAccelerationStructureFlagsKHR flags)
{
    uint32_t count = oracle->instance_count;
    VkAccelerationStructureInstanceKHR *instances = allocate(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        const struct oracle_instance *instance = &oracle->instances[i];
        instances[i] =
            accel_struct_instance(&blases[instance->first / instance->count], instance->transform, i);
    }
    struct buffer buffer = buffer_upload(bench->gpu, instances, count * sizeof(*instances));
    free(instances);

    struct geometry geometry = instance_geometry(buffer.address, count);
    struct build tlas = build_create(bench->gpu, &geometry, 1, flags);
    time_build(bench, rows, figure, &tlas);
    buffer_destroy(bench->gpu, &buffer);
    return tlas;
}

struct build build_mesh_tlas(const struct bench *bench, const struct accel_struct *blas)
{
    return time_tlas_build(bench, 0, FIGURE_TLAS, &bench->workload->mesh_oracle, blas, FAST_TRACE);
}

void measure_sah_cost(const struct bench *bench, unsigned figure, const struct accel_struct *blas)
{
    if (!rows_selected(bench, ROWS_SAH) || !bench->gpu->physical_device->taken_over)
        return;
    size_t size;
    void *data = accel_struct_serialize(bench->gpu, blas, &size);
    struct serialized tree;
    if (!serialized_read(&tree, data, size))
        fail("the layer built a faulty tree: %s", tree.error);
    set_figure(bench, ROWS_SAH, figure, tree.sah_cost);
    serialized_release(&tree);
    free(data);
}
