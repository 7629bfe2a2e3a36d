// See write_nodes.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 64
#include "build/write_nodes.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint node_count = TOTALS.node_count;
    write_nodes(tile_of(node_count), node_count);
}
