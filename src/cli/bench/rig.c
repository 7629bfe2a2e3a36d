#include "cli/bench/rig.h"

#include "cli/common/command.h"
#include "cli/inspect/serialized.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>

#define WRONG_HITS_SHOWN 3

bool chosen(const struct bench *bench, unsigned rows)
{
    return bench->workload->settings.rows & rows;
}

void note(const struct bench *bench, unsigned rows, unsigned figure, double value)
{
    if (chosen(bench, rows))
        bench->results->figures[figure] = value;
}

struct timer timer_start(const struct bench *bench, unsigned rows)
{
    return (struct timer){
        .gpu = bench->gpu,
        .pace.effort = chosen(bench, rows) ? bench->workload->settings.effort : (struct effort){.runs = 1},
        .device = INFINITY,
        .recording = INFINITY,
    };
}

bool timer_next(struct timer *timer)
{
    if (timer->pace.begun) {
        timer->recording = fmin(timer->recording, 1e3 * (os_clock_seconds() - timer->recording_start));
        timer->device = fmin(timer->device, 1e3 * gpu_finish(timer->gpu));
    }
    if (!pace_next(&timer->pace))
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

double trace(const struct bench *bench, unsigned rows, const struct structure *top, enum ray_kind kind,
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

struct geometry mesh_geometry(const struct bench *bench, const struct buffer *vertices)
{
    const struct mesh *mesh = &bench->workload->mesh;
    return triangle_geometry(vertices->address, mesh->vertex_count, bench->indices.address,
                             mesh->triangle_count);
}

struct build soup_build(const struct bench *bench, const struct buffer *vertices, uint32_t count,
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

struct structure time_copy(const struct bench *bench, unsigned rows, unsigned figure,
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

struct structure time_compaction(const struct bench *bench, unsigned rows, const struct structure *source)
{
    VkDeviceSize size =
        structure_query(bench->gpu, source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR);
    return time_copy(bench, rows, FIGURE_COMPACT, source, size,
                     VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
}

struct build time_top_level(const struct bench *bench, unsigned rows, unsigned figure,
                            const struct oracle *oracle, const struct structure *bottoms,
                            VkBuildAccelerationStructureFlagsKHR flags)
{
    uint32_t count = oracle->piece_count;
    VkAccelerationStructureInstanceKHR *instances = allocate(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        const struct piece *piece = &oracle->pieces[i];
        instances[i] = instance_of(&bottoms[piece->first / piece->count], piece->transform, i);
    }
    struct buffer buffer = buffer_upload(bench->gpu, instances, count * sizeof(*instances));
    free(instances);

    struct geometry geometry = instance_geometry(buffer.address, count);
    struct build top = build_create(bench->gpu, &geometry, 1, flags);
    time_build(bench, rows, figure, &top);
    buffer_destroy(bench->gpu, &buffer);
    return top;
}

struct build place_mesh(const struct bench *bench, const struct structure *bottom)
{
    return time_top_level(bench, 0, FIGURE_TOP_LEVEL, &bench->workload->mesh_oracle, bottom, FAST_TRACE);
}

void note_sah_cost(const struct bench *bench, unsigned figure, const struct structure *bottom)
{
    if (!chosen(bench, ROWS_SAH) || !bench->gpu->adapter->taken_over)
        return;
    size_t size;
    void *data = structure_serialize(bench->gpu, bottom, &size);
    struct serialized tree;
    if (!serialized_read(&tree, data, size))
        fail("the layer built a faulty tree: %s", tree.error);
    note(bench, ROWS_SAH, figure, tree.sah_cost);
    serialized_release(&tree);
    free(data);
}
