// See cluster.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#define COHERENT coherent
#include "build/cluster.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
    uint passes;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint leaf_count = TOTALS.leaf_count;
    leaf_bits = leaf_bits_for(passes);
    cluster_leaves(tile_of(leaf_count), leaf_count);
}
