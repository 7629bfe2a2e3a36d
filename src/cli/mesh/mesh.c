#include "cli/mesh/mesh.h"

#include "cli/common/command.h"

#include <stdlib.h>

uint32_t mesh_add_vertex(struct mesh *mesh, vec3 position)
{
    mesh->vertices = grow(mesh->vertices, mesh->vertex_count, &mesh->vertex_capacity, sizeof(vec3));
    mesh->vertices[mesh->vertex_count] = position;
    return mesh->vertex_count++;
}

void mesh_add_triangle(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->triangles =
        grow(mesh->triangles, mesh->triangle_count, &mesh->triangle_capacity, sizeof(struct triangle));
    mesh->triangles[mesh->triangle_count++] = (struct triangle){{a, b, c}};
}

void mesh_add_quad(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    mesh_add_triangle(mesh, a, b, c);
    mesh_add_triangle(mesh, a, c, d);
}

void mesh_append(struct mesh *mesh, const struct mesh *other, VkTransformMatrixKHR transform)
{
    uint32_t base = mesh->vertex_count;
    for (uint32_t i = 0; i < other->vertex_count; i++)
        mesh_add_vertex(mesh, transform_point(&transform, other->vertices[i]));
    for (uint32_t i = 0; i < other->triangle_count; i++) {
        const uint32_t *corners = other->triangles[i].corners;
        mesh_add_triangle(mesh, base + corners[0], base + corners[1], base + corners[2]);
    }
}

struct aabb mesh_bounds(const struct mesh *mesh, uint32_t first, uint32_t count)
{
    struct aabb bounds = EMPTY_AABB;
    for (uint32_t i = first; i < first + count; i++)
        for (int corner = 0; corner < 3; corner++)
            aabb_grow(&bounds, mesh_corner(mesh, i, corner));
    return bounds;
}

void mesh_destroy(struct mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
}
