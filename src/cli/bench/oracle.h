/* Judges hits by brute force in doubles. Where fp32 cannot tell (at an edge, or between two triangles at one
 * distance) either answer is right. */
#ifndef COPPICE_CLI_BENCH_ORACLE_H
#define COPPICE_CLI_BENCH_ORACLE_H

#include "cli/bench/ray.h"
#include "cli/mesh/mesh.h"

/* An instance of consecutive triangles of a mesh. */
struct piece {
    uint32_t first, count;
    VkTransformMatrixKHR transform;
};

struct oracle {
    const struct mesh *mesh;
    const struct piece *pieces;
    uint32_t piece_count;
    struct run *runs; /* a few triangles each, with a box that lets most rays pass them by */
    uint32_t run_count;
    struct box bounds;
};

/* The mesh and the pieces must outlive it. */
struct oracle oracle_create(const struct mesh *mesh, const struct piece *pieces, uint32_t piece_count);
void oracle_destroy(const struct oracle *oracle);

/* The distance by which the ray has certainly hit something, or infinity. */
double oracle_limit(const struct oracle *oracle, const struct ray *ray);

/* What is wrong with a hit, or null. An instance's custom index must be its position. */
const char *oracle_judge(const struct oracle *oracle, const struct ray *ray, double limit,
                         const struct hit *hit);

#endif
