/* What the path tracer's shaders are given. C and GLSL both include this. */
#ifndef COPPICE_CLI_BENCH_PATHS_FRAME_H
#define COPPICE_CLI_BENCH_PATHS_FRAME_H

/* The ids of the specialization constants, each of 4 bytes. */
#define CONSTANT_SALT 0
#define CONSTANT_MATERIAL 1
#define CONSTANT_CUT_OUT 2

#ifdef VULKAN
#define uint32_t uint
#define ADDRESS_OF(block) block
#else
#include "cli/common/vector.h"
#define ADDRESS_OF(block) VkDeviceAddress
#endif

/* The push constants. */
struct path_frame {
    vec3 eye;
    uint32_t side; /* of the picture */
    vec3 forward;
    float diagonal; /* of the mesh */
    vec3 right;
    uint32_t geometry_size; /* in triangles */
    vec3 down;
    uint32_t longer_geometries; /* this many come first and have one triangle more */
    ADDRESS_OF(Vertices) vertices;
    ADDRESS_OF(Indices) indices;
    ADDRESS_OF(Pixels) pixels;
};

#ifndef VULKAN
_Static_assert(sizeof(struct path_frame) == 88, "as std430 lays it out");
#endif

#endif
