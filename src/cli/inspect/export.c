#include "cli/inspect/export.h"

#include <inttypes.h>

/* Returns the number of vertices written: all of them, or none. */
static int write_vertices(FILE *file, const vec3 *vertices, int count)
{
    for (int i = 0; i < count; i++)
        if (!is_finite(vertices[i]))
            return 0;
    for (int i = 0; i < count; i++)
        fprintf(file, "v %.9g %.9g %.9g\n", vertices[i].x, vertices[i].y, vertices[i].z);
    return count;
}

static void write_face(FILE *file, uint64_t first_vertex, const uint8_t *corners, int count)
{
    fputc('f', file);
    for (int i = 0; i < count; i++)
        fprintf(file, " %" PRIu64, first_vertex + corners[i]);
    fputc('\n', file);
}

static int write_triangle(FILE *file, uint64_t first_vertex, const vec3 corners[3])
{
    int written = write_vertices(file, corners, 3);
    if (written)
        write_face(file, first_vertex, (uint8_t[]){0, 1, 2}, 3);
    return written;
}

static int write_cuboid(FILE *file, uint64_t first_vertex, struct aabb aabb)
{
    static const uint8_t sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (vec3){i & 1 ? aabb.high.x : aabb.low.x, i & 2 ? aabb.high.y : aabb.low.y,
                            i & 4 ? aabb.high.z : aabb.low.z};
    int written = write_vertices(file, corners, 8);
    for (int i = 0; written && i < 6; i++)
        write_face(file, first_vertex, sides[i], 4);
    return written;
}

void export_obj(const struct serialized *structure, FILE *file)
{
    uint64_t next_vertex = 1;
    uint32_t next_geometry = 0, geometry_end = 0;
    for (uint32_t i = 0; i < structure->primitive_count && !ferror(file); i++) {
        struct stored_primitive primitive = structure->primitives[i];
        if (structure->header.geometry_type == COPPICE_INSTANCES) {
            fprintf(file, "g instance_%u\n", primitive.index);
        } else if (primitive.index >= geometry_end) {
            while (primitive.index >= geometry_end)
                geometry_end += serialized_geometry(structure, next_geometry++).primitive_count;
            fprintf(file, "g geometry_%u\n", next_geometry - 1);
        }

        if (structure->header.geometry_type == COPPICE_TRIANGLES) {
            vec3 corners[3];
            serialized_triangle(structure, primitive, corners);
            next_vertex += (uint64_t)write_triangle(file, next_vertex, corners);
        } else {
            next_vertex += (uint64_t)write_cuboid(file, next_vertex, serialized_aabb(structure, primitive));
        }
    }
}
