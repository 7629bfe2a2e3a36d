// See sort_small.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#define COHERENT coherent
#include "build/sort_small.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    sort_small(TOTALS.leaf_count);
}
