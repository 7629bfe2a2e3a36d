/* A broad phase for physics engines: which AABBs overlap, and which rays meet which AABBs.
 *
 * The commands are synchronised as those of coppice.h are, so a search needs a barrier after the build or
 * refit that it follows. docs/broadphase.md states both tests exactly. */
#ifndef COPPICE_BROADPHASE_H
#define COPPICE_BROADPHASE_H

#include "coppice/coppice.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A set of AABBs and the memory for its BVH, all of it the application's. */
typedef struct CoppiceBroadphase {
    size_t size;
    /* At most COPPICE_MAX_PRIMITIVES. A refit or a search gives the count that the build did. */
    uint32_t box_count;
    /* The bytes from one AABB to the next: a multiple of 4, and at least 24. */
    uint32_t box_stride;
    /* Of the first VkAabbPositionsKHR, a multiple of 4. Only a build or a refit reads the AABBs. */
    VkDeviceAddress boxes;
    /* A multiple of 256. */
    VkDeviceAddress tree;
    /* A multiple of COPPICE_SCRATCH_ALIGNMENT. Nothing is kept there between commands. */
    VkDeviceAddress scratch;
} CoppiceBroadphase;

/* The points origin + t * direction, for t from t_min to t_max. */
typedef struct CoppiceRay {
    float origin[3];
    float t_min;
    float direction[3];
    float t_max;
} CoppiceRay;

/* The indices of two AABBs, the lower first; or of a ray and then an AABB. */
typedef struct CoppicePair {
    uint32_t first;
    uint32_t second;
} CoppicePair;

/* Where a search puts its pairs, in no fixed order. Both addresses are multiples of 8. */
typedef struct CoppicePairList {
    /* Of a uint64_t, which is set to the number of pairs that there are, even if they do not all fit. */
    VkDeviceAddress count;
    /* Of room for `capacity` CoppicePairs. It may be 0 if that is. */
    VkDeviceAddress pairs;
    uint32_t capacity;
} CoppicePairList;

/* Set in the count if a driver that limits loops cut the search short. */
#define COPPICE_PAIRS_INCOMPLETE (UINT64_C(1) << 63)

/* Reads none of the addresses. The sizes also serve any lower count of AABBs. */
COPPICE_API VkResult coppice_get_broadphase_sizes(const CoppiceDevice *device,
                                                  const CoppiceBroadphase *broadphase,
                                                  VkDeviceSize *tree_size, VkDeviceSize *scratch_size);

COPPICE_API VkResult coppice_cmd_build_broadphase(CoppiceRecorder *recorder,
                                                  const CoppiceBroadphase *broadphase);

/* Keeps the BVH's shape and reads the AABBs anew. An AABB whose minX was NaN at the build stays left out. */
COPPICE_API VkResult coppice_cmd_refit_broadphase(CoppiceRecorder *recorder,
                                                  const CoppiceBroadphase *broadphase);

/* Lists each pair of AABBs that overlap or touch, once. */
COPPICE_API VkResult coppice_cmd_find_box_pairs(CoppiceRecorder *recorder,
                                                const CoppiceBroadphase *broadphase,
                                                const CoppicePairList *list);

/* Lists each ray with each AABB that it meets. `rays`, a multiple of 16, is the address of at most
 * COPPICE_MAX_PRIMITIVES CoppiceRays. It uses no scratch. */
COPPICE_API VkResult coppice_cmd_find_ray_pairs(CoppiceRecorder *recorder,
                                                const CoppiceBroadphase *broadphase, uint32_t ray_count,
                                                VkDeviceAddress rays, const CoppicePairList *list);

#ifdef __cplusplus
}
#endif

#endif
