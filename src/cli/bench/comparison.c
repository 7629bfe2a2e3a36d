#include "cli/bench/comparison.h"

#include "cli/common/command.h"

#include <stdlib.h>

struct variant {
    const char *name;
    struct build tlas;
};

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double median(double *values, uint32_t count)
{
    qsort(values, count, sizeof(*values), compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static double time_rays(const struct bench *bench, const struct variant *variant, enum ray_kind kind)
{
    pipeline_set_tlas(bench->gpu, &bench->tracer.pipeline, variant->tlas.accel_structs);
    gpu_begin(bench->gpu);
    tracer_record(bench->gpu, &bench->tracer, &bench->rays[kind]);
    return gpu_finish(bench->gpu);
}

/* A device's speed drifts by more than the variants may differ. So each round times both, in alternating
 * order, and the gain is the median of the rounds' ratios. */
static void compare_tracing(const struct bench *bench, const struct variant variants[2], enum ray_kind kind,
                            unsigned figure)
{
    for (int i = 0; i < 2; i++)
        trace_and_check(bench, 0, variants[i].tlas.accel_structs, kind, variants[i].name);

    struct repetition repetition = {.run_limits = bench->workload->settings.run_limits};
    repetition.run_limits.seconds *= 2;
    double *gains = allocate(repetition.run_limits.runs, sizeof(*gains));
    double best[2] = {INFINITY, INFINITY};
    for (uint32_t round = 0; repetition_next(&repetition); round++) {
        double seconds[2];
        for (uint32_t turn = 0; turn < 2; turn++) {
            uint32_t i = (round + turn) % 2;
            seconds[i] = time_rays(bench, &variants[i], kind);
            best[i] = fmin(best[i], seconds[i]);
        }
        if (repetition.counted > 0)
            gains[repetition.counted - 1] = seconds[1] / seconds[0];
    }

    double *figures = &bench->results->figures[figure];
    double megarays = 1e-6 * bench->tracer.side * bench->tracer.side;
    figures[COMPARISON_WITH] = megarays / best[0];
    figures[COMPARISON_WITHOUT] = megarays / best[1];
    figures[COMPARISON_GAIN] = median(gains, repetition.counted);
    free(gains);
}

/* Camera rays, and then the scattered ones that follow them in enum ray_kind. Destroys the TLASes. */
static void compare_both_ray_kinds(const struct bench *bench, const struct variant variants[2],
                                   enum ray_kind camera, unsigned figure)
{
    compare_tracing(bench, variants, camera, figure);
    compare_tracing(bench, variants, camera + 1, figure + COMPARISON_FIGURES);
    for (int i = 0; i < 2; i++)
        build_destroy(bench->gpu, &variants[i].tlas);
}

void measure_presplitting(const struct bench *bench, const struct accel_struct *split)
{
    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    geometry.description.flags |= VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
    struct build build = build_create(bench->gpu, &geometry, 1, FAST_TRACE | ALLOW_COMPACTION);
    build_run(bench->gpu, &build);
    struct accel_struct unsplit = time_compaction(bench, 0, build.accel_structs);
    build_destroy(bench->gpu, &build);
    measure_sah_cost(bench, FIGURE_SAH_COST_UNSPLIT, &unsplit);

    const struct variant variants[] = {{"split", build_mesh_tlas(bench, split)},
                                       {"unsplit", build_mesh_tlas(bench, &unsplit)}};
    compare_both_ray_kinds(bench, variants, RAYS_CAMERA, FIGURE_SPLIT);
    accel_struct_destroy(bench->gpu, &unsplit);
}

static void compare_rebraiding(const struct bench *bench, const struct accel_struct *blases,
                               enum ray_kind camera, unsigned figure)
{
    const struct oracle *oracle = bench->workload->ray_sets[camera].oracle;
    unsigned rows = camera == RAYS_OVERLAPPING ? ROWS_REBRAID : 0;
    const struct variant variants[] = {
        {"opened", time_tlas_build(bench, rows, FIGURE_TLAS_OPENED, oracle, blases, FAST_TRACE)},
        {"plain", time_tlas_build(bench, rows, FIGURE_TLAS_PLAIN, oracle, blases, FAST_TRACE | ALLOW_UPDATE)},
    };
    compare_both_ray_kinds(bench, variants, camera, figure);
}

static void compare_interleaved(const struct bench *bench)
{
    const struct mesh *parts = &bench->workload->parts;
    struct buffer vertices = buffer_upload(bench->gpu, parts->vertices, parts->vertex_count * sizeof(vec3));
    struct build blases =
        create_batch_build(bench, &vertices, INTERLEAVED_PARTS, parts->triangle_count / INTERLEAVED_PARTS);
    build_run(bench->gpu, &blases);
    compare_rebraiding(bench, blases.accel_structs, RAYS_INTERLEAVED, FIGURE_INTERLEAVED);
    build_destroy(bench->gpu, &blases);
    buffer_destroy(bench->gpu, &vertices);
}

void measure_rebraiding(const struct bench *bench)
{
    compare_interleaved(bench);
    struct geometry geometry = mesh_geometry(bench, &bench->vertices);
    geometry.range.primitiveCount = bench->workload->overlapping.instances->count;
    struct build blas = build_create(bench->gpu, &geometry, 1, FAST_TRACE);
    build_run(bench->gpu, &blas);
    compare_rebraiding(bench, blas.accel_structs, RAYS_OVERLAPPING, FIGURE_OVERLAPPING);
    compare_rebraiding(bench, blas.accel_structs, RAYS_SEPARATE, FIGURE_SEPARATE);
    build_destroy(bench->gpu, &blas);
}
