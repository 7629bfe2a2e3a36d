/* Decides how often a piece of work on the device is repeated to time it. */
#ifndef COPPICE_CLI_BENCH_PACE_H
#define COPPICE_CLI_BENCH_PACE_H

#include <stdbool.h>
#include <stdint.h>

/* A row ends at whichever limit comes first, but time does not end it before its third run. */
struct effort {
    uint32_t runs;
    double seconds;
};

/* Fills in what is zero. */
struct effort suit_effort(struct effort effort, bool on_cpu);

/* Starts zeroed but for its effort. */
struct pace {
    struct effort effort;
    uint32_t counted; /* the runs begun since the warm-up */
    bool begun;
    double start;
};

/* Whether to run once more. Unless there is to be only one, the first run is not counted, since it compiles
 * kernels; nor are those that then bring an idle device up to speed. */
bool pace_next(struct pace *pace);

#endif
