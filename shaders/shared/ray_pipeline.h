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

/* The shader's push constants. Every address but the last is valid, and a multiple of 4. */
COPPICE_STRUCT(TraceArguments)
{
    CoppiceU64 tables;        /* the 88 bytes of VkTraceRaysIndirectCommand2KHR before its width */
    CoppiceU64 launch_size;   /* a VkTraceRaysIndirectCommandKHR */
    CoppiceU64 constants;     /* the application's push constants from offset 0, at a multiple of 16 */
    CoppiceU64 resource_heap; /* 0 if none is bound */
};
COPPICE_SIZE(TraceArguments, 32);

/* A workgroup takes a square tile of the launch, or a strip if its height is 1. Untuned. */
#define LAUNCH_TILE_SIDE 8u
#define LAUNCH_TILE_SIZE (LAUNCH_TILE_SIDE * LAUNCH_TILE_SIDE)
#define LAUNCH_TILE_WIDTH(height) ((height) == 1u ? LAUNCH_TILE_SIZE : LAUNCH_TILE_SIDE)
#define LAUNCH_TILES_ACROSS(width, height)                                                                   \
    (((width) + LAUNCH_TILE_WIDTH(height) - 1u) / LAUNCH_TILE_WIDTH(height))
#define LAUNCH_TILES_DOWN(height) (((height) + LAUNCH_TILE_SIDE - 1u) / LAUNCH_TILE_SIDE)
#define LAUNCH_TILES(width, height, depth)                                                                   \
    (LAUNCH_TILES_ACROSS(width, height) * LAUNCH_TILES_DOWN(height) * (depth))

/* A launch may exceed any one group count, so its tiles are numbered and dispatched in rows of this length.
 */
#define MAX_LAUNCH_SIZE (1u << 30)
#define LAUNCH_ROW (1u << 15)
#define LAUNCH_GROUPS_X(tiles) ((tiles) < LAUNCH_ROW ? (tiles) : LAUNCH_ROW)
#define LAUNCH_GROUPS_Y(tiles) (((tiles) + LAUNCH_ROW - 1u) / LAUNCH_ROW)

/* Limits of our choosing: each level may cost a frame of private memory. */
#define MAX_RAY_RECURSION_DEPTH 31u
#define MAX_CALLABLE_DEPTH 32u

#endif
