/* Measures what presplitting and rebraiding gain, by tracing the same rays with and without them. */
#ifndef COPPICE_CLI_BENCH_COMPARISON_H
#define COPPICE_CLI_BENCH_COMPARISON_H

#include "cli/bench/harness.h"

/* `split` is the compacted fast-trace build of the mesh. */
void measure_presplitting(const struct bench *bench, const struct accel_struct *split);
void measure_rebraiding(const struct bench *bench);

#endif
