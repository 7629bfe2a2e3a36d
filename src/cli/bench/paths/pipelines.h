/* The path tracer's shaders, put together as a ray pipeline or as a compute pipeline with ray queries. */
#ifndef COPPICE_CLI_BENCH_PATHS_PIPELINES_H
#define COPPICE_CLI_BENCH_PATHS_PIPELINES_H

#include "cli/bench/paths/frame.h"
#include "cli/bench/paths/variant.h"
#include "cli/client/pipeline.h"

/* A closest-hit shader traces the shadow ray. */
#define PATH_RECURSION_DEPTH 2

/* Each call gives shaders that no cache has seen, which draw the same picture. */
struct pipeline path_pipeline_create(const struct gpu *gpu, struct path_variant variant);

/* Likewise a ray pipeline, whose hit shaders are much larger and draw another picture. */
struct pipeline large_pipeline_create(const struct gpu *gpu, uint32_t hit_shaders);

/* Traces the frame's first `side` × `side` pixels. */
void path_pipeline_record(const struct gpu *gpu, const struct pipeline *pipeline,
                          const struct path_frame *frame, uint32_t side);

#endif
