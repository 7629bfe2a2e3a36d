// See collapse.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "build/collapse.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint leaf_count = TOTALS.leaf_count;
    collapse_nodes(tile_of(max(leaf_count, 1u)), leaf_count);
}
