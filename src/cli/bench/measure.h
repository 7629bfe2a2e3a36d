/* Runs a workload on one device. */
#ifndef COPPICE_CLI_BENCH_MEASURE_H
#define COPPICE_CLI_BENCH_MEASURE_H

#include "cli/bench/paths/variant.h"
#include "cli/bench/workload.h"
#include "cli/client/gpu.h"

/* A comparison: one kind of rays on a BVH with presplitting or rebraiding, and on one without. */
enum {
    COMPARISON_WITH,
    COMPARISON_WITHOUT,
    COMPARISON_GAIN,
    COMPARISON_FIGURES,
};

/* Where two follow one another, the first is for FAST_BUILD and the second for FAST_TRACE. Of two
 * comparisons, the first is of camera rays and the second of scattered ones. */
enum figure {
    FIGURE_BUILD,
    FIGURE_UPDATE = FIGURE_BUILD + 2,
    FIGURE_BATCH,
    FIGURE_BATCH_RECORDING,
    FIGURE_TLAS,
    FIGURE_CLONE,
    FIGURE_COMPACT,
    FIGURE_SERIALIZE,
    FIGURE_DESERIALIZE,
    FIGURE_BUFFER_COPY,
    FIGURE_CAMERA_RAYS,
    FIGURE_SCATTERED_RAYS = FIGURE_CAMERA_RAYS + 2,
    FIGURE_INSTANCE_RAYS = FIGURE_SCATTERED_RAYS + 2,
    FIGURE_COMPACTED_BYTES,
    FIGURE_BUILD_BYTES = FIGURE_COMPACTED_BYTES + 2,
    FIGURE_SAH_COST = FIGURE_BUILD_BYTES + 2,
    FIGURE_SAH_COST_UNSPLIT = FIGURE_SAH_COST + 2,
    FIGURE_SPLIT,
    FIGURE_INTERLEAVED = FIGURE_SPLIT + 2 * COMPARISON_FIGURES,
    FIGURE_OVERLAPPING = FIGURE_INTERLEAVED + 2 * COMPARISON_FIGURES,
    FIGURE_SEPARATE = FIGURE_OVERLAPPING + 2 * COMPARISON_FIGURES,
    FIGURE_TLAS_OPENED = FIGURE_SEPARATE + 2 * COMPARISON_FIGURES,
    FIGURE_TLAS_PLAIN,
    FIGURE_DEVICE_CREATION,
    FIGURE_SHADER_MODULE,
    FIGURE_RECORDING,
    FIGURE_RECORDING_RAY_TRACING,
    FIGURE_START_COLD,
    FIGURE_START_COMPILATION,
    FIGURE_START_CACHED,
    FIGURE_PATH_FRAME, /* this and the next, plus path_variant_index */
    FIGURE_PATH_CREATION = FIGURE_PATH_FRAME + PATH_VARIANTS,
    FIGURE_LARGE_CREATION = FIGURE_PATH_CREATION + PATH_VARIANTS,
    FIGURE_COUNT,
};

struct results {
    bool measured, used_ray_pipelines;
    double figures[FIGURE_COUNT]; /* 0 where a row was not selected */
    uint32_t rays_checked, rays_that_hit, wrong_hits;
    uint32_t pictures_compared, pixels_that_hit, differing_pixels, wrong_pictures;
    VkPipelineExecutableStatisticKHR statistics[32];
    uint32_t statistic_count;
};

extern const char *const provider_names[PROVIDER_COUNT];

void measure(const struct gpu *gpu, const struct workload *workload, struct results *results);

#endif
