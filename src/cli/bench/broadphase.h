/* coppice bench --broadphase: the library's broad phase on moving AABBs, beside Bullet's. */
#ifndef COPPICE_CLI_BENCH_BROADPHASE_H
#define COPPICE_CLI_BENCH_BROADPHASE_H

#include "cli/bench/repetition.h"

/* A count of 0 lets the device decide. Returns the exit status. */
int bench_broadphase(const char *device, uint32_t box_count, struct run_limits run_limits, bool with_bullet,
                     bool json);

#endif
