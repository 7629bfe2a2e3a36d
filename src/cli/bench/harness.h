/* The state of a benchmark on one device, and the timed builds, copies and traces that its rows share. */
#ifndef COPPICE_CLI_BENCH_HARNESS_H
#define COPPICE_CLI_BENCH_HARNESS_H

#include "cli/bench/measure.h"
#include "cli/bench/tracer.h"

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
    struct repetition repetition;
    double recording_start;
    double device, recording;
};

/* A function that takes `rows` repeats its work and sets its figure if one of those rows is selected.
 * Otherwise it runs once. */
bool rows_selected(const struct bench *bench, unsigned rows);
void set_figure(const struct bench *bench, unsigned rows, unsigned figure, double value);

struct timer timer_start(const struct bench *bench, unsigned rows);
bool timer_next(struct timer *timer);

struct timer time_build(const struct bench *bench, unsigned rows, unsigned figure, const struct build *build);
struct accel_struct time_copy(const struct bench *bench, unsigned rows, unsigned figure,
                              const struct accel_struct *source, VkDeviceSize size,
                              VkCopyAccelerationStructureModeKHR mode);
struct accel_struct time_compaction(const struct bench *bench, unsigned rows,
                                    const struct accel_struct *source);

/* Into `vertices` and `indices`. */
void upload_mesh(struct bench *bench);
void release_mesh(const struct bench *bench);

struct geometry mesh_geometry(const struct bench *bench, const struct buffer *vertices);

/* Prepares one call that builds `count` fast-trace BLASes, each of the next `triangles` unindexed ones. */
struct build create_batch_build(const struct bench *bench, const struct buffer *vertices, uint32_t count,
                                uint32_t triangles);

/* Of the oracle's instances. One whose first triangle is i times its count refers to blases[i]. */
struct build time_tlas_build(const struct bench *bench, unsigned rows, unsigned figure,
                             const struct oracle *oracle, const struct accel_struct *blases,
                             VkBuildAccelerationStructureFlagsKHR flags);

/* A TLAS with one instance of the whole mesh. */
struct build build_mesh_tlas(const struct bench *bench, const struct accel_struct *blas);

/* Returns millions of rays a second. */
double trace_and_check(const struct bench *bench, unsigned rows, const struct accel_struct *tlas,
                       enum ray_kind kind, const char *subject);

/* Only if the layer built the BLAS and that row is selected. */
void measure_sah_cost(const struct bench *bench, unsigned figure, const struct accel_struct *blas);

#endif
