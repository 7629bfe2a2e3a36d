/* What the tests of ray tracing pipelines and their shaders pass to each other. C and GLSL both include this.
 */
#ifndef CONFORMANCE_RAYS_LOG_H
#define CONFORMANCE_RAYS_LOG_H

#include "../records.h"

/* The input of one invocation of the ray generation shader. */
RECORD(TraceCall)
{
    Vec origin, direction;
    float t_min, t_max;
    uint32_t flags, mask, sbt_offset, sbt_stride, miss;
    /* Each test gives it a meaning. */
    uint32_t argument;
};

#define LOG_CAPACITY 255u

/* The output of that invocation and of all the shaders that it causes to run. */
RECORD(Log)
{
    uint32_t count;
    uint32_t words[LOG_CAPACITY];
};

/* A shader of probe.glsl logs this, with the first word of its shader record. */
#define RAN(shader, record) (((shader) << 24) | (record))
#define PROBE_RAYGEN 1u
#define PROBE_MISS 2u
#define PROBE_CLOSEST_HIT 3u
#define PROBE_ANY_HIT 4u
#define PROBE_INTERSECTION 5u
#define PROBE_CALLABLE 6u

/* Its arguments, other than 0. The first calls the callable shader of index `miss`. */
#define PROBE_CALL 1u
#define PROBE_NULL_TLAS 2u

#endif
