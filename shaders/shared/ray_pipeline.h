/* What the layer hands to the compute shader that a ray tracing pipeline is linked into, for C and GLSL. */
#ifndef COPPICE_RAY_PIPELINE_H
#define COPPICE_RAY_PIPELINE_H

#include "coppice/types.h"

/* Each shader is named by a hash that is never 0, and 0 stands for no shader. */
COPPICE_STRUCT(GroupHandle)
{
    CoppiceU64 shader; /* of a general group, or the closest-hit shader of a hit group */
    CoppiceU64 any_hit;
    CoppiceU64 intersection;
    CoppiceU64 reserved;
};
COPPICE_SIZE(GroupHandle, 32);

/* A shader binding table, with the number of its records whose handles lie within it. */
COPPICE_STRUCT(Sbt)
{
    CoppiceU64 address;
    CoppiceU32 stride;
    CoppiceU32 count;
};

/* In the order of VkTraceRaysIndirectCommand2KHR. */
#define RAYGEN_TABLE 0u
#define MISS_TABLE 1u
#define HIT_TABLE 2u
#define CALLABLE_TABLE 3u
#define TABLE_COUNT 4u

/* A trace command, in the form that costs the shader least. */
COPPICE_STRUCT(Launch)
{
    GroupHandle no_shaders; /* stands in for a record outside its table */
    Sbt tables[TABLE_COUNT];
    CoppiceU32 size[3];
    CoppiceU32 folds[3];
    CoppiceU32 groups[3];
    CoppiceU32 padding;
};
COPPICE_SIZE(Launch, 136);

/* The shader's push constants. Every address but the last is valid, and a multiple of 16. */
COPPICE_STRUCT(TraceArguments)
{
    CoppiceU64 launch;
    CoppiceU64 constants;     /* the application's push constants from offset 0 */
    CoppiceU64 resource_heap; /* 0 if none is bound */
};
COPPICE_SIZE(TraceArguments, 24);

/* A workgroup takes a square tile of the launch, or a strip if its height is 1. Untuned. */
#define LAUNCH_TILE_SIDE 8u
#define LAUNCH_TILE_SIZE (LAUNCH_TILE_SIDE * LAUNCH_TILE_SIDE)
#define LAUNCH_TILE_WIDTH(height) ((height) == 1u ? LAUNCH_TILE_SIZE : LAUNCH_TILE_SIDE)

/* The workgroups lie as the tiles do, but one axis may have more tiles than a group count allows. Its `fold`
 * lowest bits then move to the next axis, which has room for them in any launch up to MAX_LAUNCH_SIZE. */
#define MAX_LAUNCH_SIZE (1u << 30)
#define MAX_GROUP_COUNT 65535u

/* A hit object is so many uvec4s: those of a query, one of its own, and the attributes. Each scalar of those
 * takes a word, so this holds 32 bytes of any but 8-bit ones. */
#define QUERY_QUADS 5u
#define HIT_OBJECT_ATTRIBUTE_WORDS 16u
#define HIT_OBJECT_QUADS (QUERY_QUADS + 1u + HIT_OBJECT_ATTRIBUTE_WORDS / 4u)

/* Limits of our choosing: each level may cost a frame of private memory. */
#define MAX_RAY_RECURSION_DEPTH 31u
#define MAX_CALLABLE_DEPTH 32u

#endif
