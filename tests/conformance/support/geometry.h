/* Scenes: geometries on the host, and how their data is laid out for a build. */
#ifndef CONFORMANCE_GEOMETRY_H
#define CONFORMANCE_GEOMETRY_H

#include "test.h"

typedef struct Vec {
    float x, y, z;
} Vec;

typedef struct Aabb {
    Vec low, high;
} Aabb;

typedef VkTransformMatrixKHR Transform;

typedef struct Instance {
    /* NULL if inactive. */
    const struct AccelStruct *blas;
    Transform transform;
    uint32_t mask, custom_index, sbt_offset;
    VkGeometryInstanceFlagsKHR flags;
} Instance;

/* All zero is the default: tightly packed floats, 32-bit indices, no offsets. */
typedef struct Layout {
    VkFormat format;
    bool short_indices;
    /* Every address has the least alignment that is legal. */
    bool misaligned;
    /* Instances are given by pointers. */
    bool pointers;
    bool max_vertex_zero;
    uint32_t first_vertex;
    /* These three count in units of the least legal alignment. */
    uint32_t stride_padding, primitive_offset, transform_offset;
} Layout;

/* Copies of a geometry share its arrays. */
typedef struct Geometry {
    VkGeometryTypeKHR type;
    /* At first NO_DUPLICATE_ANY_HIT_INVOCATION alone. */
    VkGeometryFlagsKHR flags;
    uint32_t count;

    Vec *vertices;
    uint32_t vertex_count;
    uint32_t *indices;    /* optional */
    Transform *transform; /* optional */
    Aabb *aabbs;
    Instance *instances;

    Layout layout;
} Geometry;

Vec vec(float x, float y, float z);
Vec plus(Vec a, Vec b);
Vec minus(Vec a, Vec b);
Vec times(Vec a, float factor);
Vec random_point(float radius);
Vec random_direction(void);

Transform translation(Vec offset);
/* Rotated, stretched, sheared, perhaps mirrored, and moved by up to `radius` on each axis. */
Transform random_transform(float radius);
Vec transformed(const Transform *transform, Vec point);

/* With storage for their primitives, which are zero or, for instances, inactive. */
Geometry triangles(uint32_t count);
Geometry mesh(uint32_t count, uint32_t vertex_count);
Geometry aabbs(uint32_t count);
Geometry instances(uint32_t count);

Vec *corner(Geometry geometry, uint32_t triangle, uint32_t which);
void set_triangle(Geometry geometry, uint32_t triangle, Vec a, Vec b, Vec c);
void set_indices(Geometry geometry, uint32_t triangle, uint32_t a, uint32_t b, uint32_t c);
/* A triangle that faces +z and lies about `centre`, reaching `size` from it in x and y. */
void set_flat_triangle(Geometry geometry, uint32_t triangle, Vec centre, float size);
Aabb aabb_around(Vec centre, float size);
Instance instance_of(const struct AccelStruct *accel_struct, Transform transform);

/* These fill about the cube from -1 to 1, so sparsely that a ray hits few primitives. */
Geometry scattered_triangles(uint32_t count);
Geometry scattered_aabbs(uint32_t count);
/* Long, thin triangles that cross that cube diagonally, and may be split. */
Geometry slivers(uint32_t count);
/* An indexed height field, whose consecutive triangles share edges. */
Geometry terrain(uint32_t count);
/* Instances of a BLAS of that size, spread as sparsely. */
Geometry scattered_instances(uint32_t count, const struct AccelStruct *blas);
/* A closed, indexed, convex surface about the origin, facing outward. */
Geometry sphere(uint32_t rings, uint32_t segments);
/* Flat triangles, or AABBs, across the z axis: number i is at z = i + 1. */
Geometry stacked_triangles(uint32_t count);
Geometry stacked_aabbs(uint32_t count);

Geometry opaque(Geometry geometry);
/* Without NO_DUPLICATE_ANY_HIT_INVOCATION. */
Geometry splittable(Geometry geometry);
Geometry unindexed(Geometry geometry);
void deactivate(Geometry geometry, uint32_t primitive);
/* Moves every vertex, AABB or instance by up to `distance` on each axis. */
void jitter(Geometry geometry, float distance);

#endif
