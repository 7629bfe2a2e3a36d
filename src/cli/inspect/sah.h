/* The surface area heuristic, for any BVH: how many nodes and leaves a random ray that meets
 * the root is expected to test. */
#ifndef COPPICE_CLI_INSPECT_SAH_H
#define COPPICE_CLI_INSPECT_SAH_H

#include "cli/common/vector.h"

static inline double aabb_area(struct aabb aabb)
{
    double x = (double)aabb.high.x - aabb.low.x, y = (double)aabb.high.y - aabb.low.y,
           z = (double)aabb.high.z - aabb.low.z;
    return x >= 0 && y >= 0 && z >= 0 ? 2 * (x * y + y * z + z * x) : 0;
}

/* From the areas of all the AABBs below the root. Zero where the root has no area. */
static inline double sah_cost(double areas, struct aabb root)
{
    return aabb_area(root) > 0 ? 1 + areas / aabb_area(root) : 0;
}

#endif
