/* Indexed triangles in host memory. A zeroed mesh is an empty one. */
#ifndef COPPICE_CLI_MESH_MESH_H
#define COPPICE_CLI_MESH_MESH_H

#include "cli/common/vector.h"

struct triangle {
    uint32_t corners[3];
};

struct mesh {
    vec3 *vertices;
    struct triangle *triangles;
    uint32_t vertex_count, vertex_capacity;
    uint32_t triangle_count, triangle_capacity;
};

void mesh_destroy(struct mesh *mesh);

/* Returns the new vertex's index. */
uint32_t mesh_add_vertex(struct mesh *mesh, vec3 position);
void mesh_add_triangle(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c);
void mesh_add_quad(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d);
void mesh_append(struct mesh *mesh, const struct mesh *other, VkTransformMatrixKHR transform);

/* Of `count` triangles from `first` on. */
struct aabb mesh_bounds(const struct mesh *mesh, uint32_t first, uint32_t count);

static inline vec3 mesh_corner(const struct mesh *mesh, uint32_t triangle, int corner)
{
    return mesh->vertices[mesh->triangles[triangle].corners[corner]];
}

#endif
