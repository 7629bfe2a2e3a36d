/* What a ray meets, by brute force in doubles. It knows the specification and nothing of Coppice. */
#ifndef CONFORMANCE_ORACLE_H
#define CONFORMANCE_ORACLE_H

#include "trace.h"

/* A primitive that a ray meets, or passes so closely that arithmetic in floats may say so. */
typedef struct Crossing {
    uint32_t instance;
    const Primitive *primitive;
    bool triangle, opaque;
    /* No rounding can excuse missing it. */
    bool certain;
    /* For a box, t is where the ray enters. */
    double t, t_error;
    double u, v, barycentric_error;
    bool front, facing_certain;
} Crossing;

typedef struct Crossings {
    Crossing *items;
    uint32_t count, room;
} Crossings;

/* Replaces the list's items with those that the ray's flags and mask leave. */
void oracle_cross(const Structure *top, const Ray *ray, Crossings *crossings);

/* Whether a primitive survives all culling but that by facing; if so, sets `opaque`. */
bool oracle_visible(const Ray *ray, const Instance *instance, const Primitive *primitive, bool *opaque);

/* Twice a triangle's area, in the direction that it faces. */
void oracle_normal(const Primitive *triangle, double normal[3]);
void oracle_invert(const Transform *transform, double inverse[3][4]);

#endif
