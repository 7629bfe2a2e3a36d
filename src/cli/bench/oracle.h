/* Checks hits by brute force in doubles. Where fp32 cannot tell (at an edge, or between two triangles at one
 * distance) either answer is right. */
#ifndef COPPICE_CLI_BENCH_ORACLE_H
#define COPPICE_CLI_BENCH_ORACLE_H

#include "cli/bench/ray.h"
#include "cli/mesh/mesh.h"

/* An instance of consecutive triangles of a mesh. */
struct oracle_instance {
    uint32_t first, count;
    VkTransformMatrixKHR transform;
};

struct oracle {
    const struct mesh *mesh;
    const struct oracle_instance *instances;
    uint32_t instance_count;
    struct chunk *chunks; /* consecutive triangles, with an AABB to cull them */
    uint32_t chunk_count;
    struct aabb bounds;
};

/* The mesh and the instances must outlive it. */
struct oracle oracle_create(const struct mesh *mesh, const struct oracle_instance *instances,
                            uint32_t instance_count);
void oracle_destroy(const struct oracle *oracle);

/* The distance by which the ray has certainly hit something, or infinity. */
double oracle_max_t(const struct oracle *oracle, const struct ray *ray);

/* What is wrong with a hit, or null. An instance's custom index must be its position. */
const char *oracle_check_hit(const struct oracle *oracle, const struct ray *ray, double max_t,
                             const struct hit *hit);

#endif
