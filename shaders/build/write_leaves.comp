// See write_leaves.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "build/write_leaves.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    bool dropped;
    const CoppiceHeader header = locate_output(dropped);
    write_leaves(tile_of(dropped ? 0u : item_count()), header);
}
