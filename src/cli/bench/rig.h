/* A workload on one device, and the steps that its rows have in common. */
#ifndef COPPICE_CLI_BENCH_RIG_H
#define COPPICE_CLI_BENCH_RIG_H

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
    struct pace pace;
    double recording_start;
    double device, recording;
};

/* A step that takes `rows` is timed and noted if one of them was chosen, and otherwise runs once. */
bool chosen(const struct bench *bench, unsigned rows);
void note(const struct bench *bench, unsigned rows, unsigned figure, double value);

struct timer timer_start(const struct bench *bench, unsigned rows);
bool timer_next(struct timer *timer);

struct timer time_build(const struct bench *bench, unsigned rows, unsigned figure, const struct build *build);
struct structure time_copy(const struct bench *bench, unsigned rows, unsigned figure,
                           const struct structure *source, VkDeviceSize size,
                           VkCopyAccelerationStructureModeKHR mode);
struct structure time_compaction(const struct bench *bench, unsigned rows, const struct structure *source);

struct geometry mesh_geometry(const struct bench *bench, const struct buffer *vertices);

/* Prepares one call that builds `count` fast-trace structures, each of the next `triangles` unindexed ones.
 */
struct build soup_build(const struct bench *bench, const struct buffer *vertices, uint32_t count,
                        uint32_t triangles);

/* Builds a top level with an instance for each of the oracle's pieces. A piece that starts at i times
 * its count is one of bottoms[i]. */
struct build time_top_level(const struct bench *bench, unsigned rows, unsigned figure,
                            const struct oracle *oracle, const struct structure *bottoms,
                            VkBuildAccelerationStructureFlagsKHR flags);

/* The whole mesh under one instance. */
struct build place_mesh(const struct bench *bench, const struct structure *bottom);

/* Traces and checks. Returns millions of rays a second. */
double trace(const struct bench *bench, unsigned rows, const struct structure *top, enum ray_kind kind,
             const char *subject);

/* Of a bottom level, if the layer built it and that row was chosen. */
void note_sah_cost(const struct bench *bench, unsigned figure, const struct structure *bottom);

#endif
