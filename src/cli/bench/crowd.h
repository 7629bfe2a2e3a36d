/* The boxes and rays of the broad phase's benchmark, with the right answers for a sample of each. */
#ifndef COPPICE_CLI_BENCH_CROWD_H
#define COPPICE_CLI_BENCH_CROWD_H

#include "coppice/broadphase.h"

#include <stdbool.h>

enum {
    CROWD_SAMPLES = 64
};

/* Two frames, and a ray from each box. */
struct crowd {
    uint32_t count;
    VkAabbPositionsKHR *before, *after;
    CoppiceRay *rays;
    /* For each sampled box and ray, the sum of a hash of each box that it meets in the second frame. */
    uint64_t box_sums[CROWD_SAMPLES], ray_sums[CROWD_SAMPLES];
};

struct crowd crowd_create(uint32_t count);
void crowd_destroy(const struct crowd *crowd);

/* What is wrong with a whole list of the second frame's pairs, or null. Each must be true, and each sampled
 * box or ray must have just those that brute force gives it. */
const char *crowd_judge(const struct crowd *crowd, bool of_rays, const CoppicePair *pairs, uint32_t count);

#endif
