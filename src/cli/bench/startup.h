/* The time from a new device to a built BLAS and TLAS, in processes and with caches of its own. */
#ifndef COPPICE_CLI_BENCH_STARTUP_H
#define COPPICE_CLI_BENCH_STARTUP_H

#include "cli/bench/measure.h"

/* Returns false if the provider has no ray tracing to measure. */
typedef bool gpu_opener(const void *user, enum provider provider, struct instance *instance, struct gpu *gpu);

/* It forks, so it comes before this process has used Vulkan. */
void measure_startup(gpu_opener *open_gpu, const void *user, enum provider provider, const struct mesh *mesh,
                     struct results *results);

#endif
