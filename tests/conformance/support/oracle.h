/* What a ray intersects, by brute force in doubles. It knows the specification and nothing of Coppice. */
#ifndef CONFORMANCE_ORACLE_H
#define CONFORMANCE_ORACLE_H

#include "trace.h"

/* A primitive that a ray intersects, or passes so closely that arithmetic in floats may say so. */
typedef struct Intersection {
    uint32_t instance;
    const Primitive *primitive;
    bool triangle, opaque;
    /* Rounding cannot explain a miss. */
    bool certain;
    /* For an AABB, t is where the ray enters. */
    double t, t_error;
    double u, v, barycentric_error;
    bool front, facing_certain;
} Intersection;

typedef struct Intersections {
    Intersection *items;
    uint32_t count, capacity;
} Intersections;

/* Replaces the list's items with those that the ray's flags and mask leave. */
void oracle_intersect(const AccelStruct *tlas, const Ray *ray, Intersections *intersections);

/* Whether a primitive survives all culling but that by facing; if so, sets `opaque`. */
bool oracle_visible(const Ray *ray, const Instance *instance, const Primitive *primitive, bool *opaque);

/* Twice a triangle's area, in the direction that it faces. */
void oracle_normal(const Primitive *triangle, double normal[3]);
void oracle_invert(const Transform *transform, double inverse[3][4]);

#endif
