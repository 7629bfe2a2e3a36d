/* What the layer adds to the host's time to record ordinary draws and dispatches. */
#ifndef COPPICE_CLI_BENCH_RECORDING_RECORDING_H
#define COPPICE_CLI_BENCH_RECORDING_RECORDING_H

#include "cli/bench/measure.h"

/* `providers` says which to measure. The driver needs no ray tracing of its own. */
void measure_recording(const char *device_choice, const struct settings *settings,
                       const bool providers[PROVIDER_COUNT], struct results results[PROVIDER_COUNT]);

#endif
