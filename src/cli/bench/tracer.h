/* Traces a buffer of rays into a buffer of hits, by ray query or by a minimal ray pipeline. */
#ifndef COPPICE_CLI_BENCH_TRACER_H
#define COPPICE_CLI_BENCH_TRACER_H

#include "cli/client/pipeline.h"

struct tracer {
    struct pipeline pipeline;
    uint32_t side; /* it traces side × side rays */
    struct buffer hits;
};

struct tracer tracer_create(const struct gpu *gpu, uint32_t side);
void tracer_destroy(const struct gpu *gpu, const struct tracer *tracer);
void tracer_record(const struct gpu *gpu, const struct tracer *tracer, const struct buffer *rays);

/* The pipeline statistics of the first shader, such as its registers. Returns how many it wrote. */
uint32_t tracer_statistics(const struct gpu *gpu, const struct tracer *tracer,
                           VkPipelineExecutableStatisticKHR *statistics, uint32_t capacity);

#endif
