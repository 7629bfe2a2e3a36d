/* The moving AABBs and rays of the broad phase's benchmark, with the right answers for a sample. */
#ifndef COPPICE_CLI_BENCH_AABB_SCENE_H
#define COPPICE_CLI_BENCH_AABB_SCENE_H

#include "coppice/broadphase.h"

#include <stdbool.h>

enum {
    AABB_SCENE_SAMPLES = 64
};

/* Two frames, and a ray from each AABB. */
struct aabb_scene {
    uint32_t count;
    VkAabbPositionsKHR *before, *after;
    CoppiceRay *rays;
    /* For each sampled AABB and ray, the sum of the hashed indices of the AABBs that it touches in the second
     * frame. */
    uint64_t aabb_checksums[AABB_SCENE_SAMPLES], ray_checksums[AABB_SCENE_SAMPLES];
};

struct aabb_scene aabb_scene_create(uint32_t count);
void aabb_scene_destroy(const struct aabb_scene *scene);

/* What is wrong with a whole list of the second frame's pairs, or null. Each must be true, and each sampled
 * AABB or ray must have just those that brute force gives it. */
const char *aabb_scene_check_pairs(const struct aabb_scene *scene, bool ray_pairs, const CoppicePair *pairs,
                                   uint32_t count);

#endif
