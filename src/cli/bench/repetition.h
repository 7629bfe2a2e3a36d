/* Decides how often GPU work is repeated to time it. */
#ifndef COPPICE_CLI_BENCH_REPETITION_H
#define COPPICE_CLI_BENCH_REPETITION_H

#include <stdbool.h>
#include <stdint.h>

/* A row ends at whichever limit comes first, but time does not end it before its third run. */
struct run_limits {
    uint32_t runs;
    double seconds;
};

/* Replaces each zero by the default for that type of device. */
struct run_limits run_limits_with_defaults(struct run_limits run_limits, bool on_cpu);

/* Starts zeroed but for `run_limits`. */
struct repetition {
    struct run_limits run_limits;
    uint32_t counted; /* the runs begun since the warm-up */
    bool begun;
    double start;
};

/* Whether to run once more. Unless there is to be only one, the first run is not counted, since it compiles
 * kernels; nor are those that then bring an idle device up to speed. */
bool repetition_next(struct repetition *repetition);

#endif
