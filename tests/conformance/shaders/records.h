/* What the tests and their shaders pass to each other. C and GLSL both include this. */
#ifndef CONFORMANCE_RECORDS_H
#define CONFORMANCE_RECORDS_H

#ifdef GL_core_profile
#define RECORD(name) struct name
#define uint32_t uint
struct Vec {
    float x, y, z;
};
#else
#include "../support/geometry.h"
#define RECORD(name)                                                                                         \
    typedef struct name name;                                                                                \
    struct name
#endif

#define HIT_NONE 0u
#define HIT_TRIANGLE 1u
#define HIT_AABB 2u

RECORD(Ray)
{
    Vec origin, direction;
    float t_min, t_max;
    uint32_t flags, mask;
    /* The shader confirms or generates a candidate if the bit of its primitive index, modulo 32, is set. */
    uint32_t accept;
    /* AABB i is hit at aabb_t * (1 + (i % 8) / 8), if that is within the ray's present interval. */
    float aabb_t;
    /* The shader terminates the query at this candidate, counting from 1. */
    uint32_t terminate_at;
};

RECORD(Hit)
{
    uint32_t kind;
    uint32_t instance, custom_index, sbt_offset, geometry, primitive;
    float t, u, v;
    /* For a triangle, whether it faces the ray; for a candidate AABB, whether it is opaque. */
    uint32_t front_or_opaque;
};

RECORD(Candidate)
{
    Hit hit;
    uint32_t accepted;
    /* The index of the same ray's candidate before this one. */
    uint32_t previous;
};

RECORD(Report)
{
    Hit committed;
    uint32_t candidate_count, last_candidate;
};

/* Of steps.comp: the TLAS's address, and the sum over all rays. */
RECORD(StepCounter)
{
    uint32_t address_low, address_high, steps;
};

/* The rest of what a query can tell. Matrices are by rows. */
RECORD(Details)
{
    Vec world_origin, world_direction, object_origin, object_direction;
    float t_min;
    uint32_t flags;
    float object_to_world[12], world_to_object[12];
    Vec positions[3];
};

#endif
