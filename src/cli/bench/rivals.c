#include "cli/bench/rivals.h"

#include "cli/common/command.h"

#include <stdlib.h>

struct rival {
    const char *name;
    struct build top;
};

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double median(double *values, uint32_t count)
{
    qsort(values, count, sizeof(*values), by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double time_rays(const struct bench *bench, const struct rival *rival, enum ray_kind kind)
{
    program_set_scene(bench->gpu, &bench->tracer.program, rival->top.structures);
    gpu_begin(bench->gpu);
    tracer_record(bench->gpu, &bench->tracer, &bench->rays[kind]);
    return gpu_finish(bench->gpu);
}

/* A device's speed drifts by more than the rivals may differ. So each round times both, who take turns to go
 * first, and the gain is the median of the rounds' ratios. */
static void race(const struct bench *bench, const struct rival rivals[2], enum ray_kind kind, unsigned figure)
{
    for (int i = 0; i < 2; i++)
        trace(bench, 0, rivals[i].top.structures, kind, rivals[i].name);

    struct pace pace = {.effort = bench->workload->settings.effort};
    pace.effort.seconds *= 2;
    double *gains = allocate(pace.effort.runs, sizeof(*gains));
    double best[2] = {INFINITY, INFINITY};
    for (uint32_t round = 0; pace_next(&pace); round++) {
        double seconds[2];
        for (uint32_t turn = 0; turn < 2; turn++) {
            uint32_t i = (round + turn) % 2;
            seconds[i] = time_rays(bench, &rivals[i], kind);
            best[i] = fmin(best[i], seconds[i]);
        }
        if (pace.counted > 0)
            gains[pace.counted - 1] = seconds[1] / seconds[0];
    }

    double *figures = &bench->results->figures[figure];
    double megarays = 1e-6 * bench->tracer.side * bench->tracer.side;
    figures[RACE_WITH] = megarays / best[0];
    figures[RACE_WITHOUT] = megarays / best[1];
    figures[RACE_GAIN] = median(gains, pace.counted);
    free(gains);
}

/* With camera rays, and then with the scattered ones that follow those. Destroys the top levels. */
static void race_twice(const struct bench *bench, const struct rival rivals[2], enum ray_kind camera,
                       unsigned figure)
{
    race(bench, rivals, camera, figure);
    race(bench, rivals, camera + 1, figure + RACE_FIGURES);
    for (int i = 0; i < 2; i++)
        build_destroy(bench->gpu, &rivals[i].top);
}

void measure_presplitting(const struct bench *bench, const struct structure *split)
{
    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    geometry.description.flags |= VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
    struct build build = build_create(bench->gpu, &geometry, 1, FAST_TRACE | ALLOW_COMPACTION);
    build_run(bench->gpu, &build);
    struct structure unsplit = time_compaction(bench, 0, build.structures);
    build_destroy(bench->gpu, &build);
    note_sah_cost(bench, FIGURE_SAH_COST_UNSPLIT, &unsplit);

    const struct rival rivals[] = {{"split", place_mesh(bench, split)},
                                   {"unsplit", place_mesh(bench, &unsplit)}};
    race_twice(bench, rivals, RAYS_CAMERA, FIGURE_SPLIT);
    structure_destroy(bench->gpu, &unsplit);
}

static void race_cluster(const struct bench *bench, const struct structure *bottoms, enum ray_kind camera,
                         unsigned figure)
{
    const struct oracle *oracle = bench->workload->ray_sets[camera].oracle;
    unsigned rows = camera == RAYS_OVERLAPPING ? ROWS_REBRAID : 0;
    const struct rival rivals[] = {
        {"opened", time_top_level(bench, rows, FIGURE_TOP_LEVEL_OPENED, oracle, bottoms, FAST_TRACE)},
        {"plain",
         time_top_level(bench, rows, FIGURE_TOP_LEVEL_PLAIN, oracle, bottoms, FAST_TRACE | ALLOW_UPDATE)},
    };
    race_twice(bench, rivals, camera, figure);
}

static void race_parts(const struct bench *bench)
{
    const struct mesh *parts = &bench->workload->parts;
    struct buffer vertices = buffer_upload(bench->gpu, parts->vertices, parts->vertex_count * sizeof(vec3));
    struct build bottoms =
        soup_build(bench, &vertices, INTERLEAVED_PARTS, parts->triangle_count / INTERLEAVED_PARTS);
    build_run(bench->gpu, &bottoms);
    race_cluster(bench, bottoms.structures, RAYS_INTERLEAVED, FIGURE_INTERLEAVED);
    build_destroy(bench->gpu, &bottoms);
    buffer_destroy(bench->gpu, &vertices);
}

void measure_rebraiding(const struct bench *bench)
{
    race_parts(bench);
    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    geometry.range.primitiveCount = bench->workload->overlapping.pieces->count;
    struct build bottom = build_create(bench->gpu, &geometry, 1, FAST_TRACE);
    build_run(bench->gpu, &bottom);
    race_cluster(bench, bottom.structures, RAYS_OVERLAPPING, FIGURE_OVERLAPPING);
    race_cluster(bench, bottom.structures, RAYS_SEPARATE, FIGURE_SEPARATE);
    build_destroy(bench->gpu, &bottom);
}
