// See sort_small.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE SMALL_BUILD
#define COHERENT coherent
#include "shared/records.h"
#include "build/sort_small.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    sort_small(TOTALS.leaf_count);
}
