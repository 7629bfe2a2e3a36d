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
    bool dropped;
    const CoppiceHeader header = locate_output(dropped);
    write_nodes(tile_of(dropped ? 0u : header.node_count), header);
}
