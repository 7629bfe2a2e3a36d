/* What the trace shaders read and write. C and GLSL both include this. */
#ifndef COPPICE_CLI_BENCH_RAY_H
#define COPPICE_CLI_BENCH_RAY_H

/* Rays come in square blocks of this side, a block to a workgroup. */
#define BLOCK_SIDE 8
#define NO_HIT 0xffffffffu

#ifdef VULKAN
#define uint32_t uint
#else
#include "cli/common/vector.h"
#endif

struct ray {
    vec3 origin;
    float t_min;
    vec3 direction; /* of unit length */
    float t_max;
};

struct hit {
    float t, u, v;
    uint32_t primitive; /* NO_HIT for a miss */
    uint32_t geometry, instance, custom_index, front_face;
};

#ifdef VULKAN
#define MISS hit(0, 0, 0, NO_HIT, 0, 0, 0, 0)
#else
_Static_assert(sizeof(struct ray) == 32 && sizeof(struct hit) == 32, "as std430 lays them out");
#endif

#endif
