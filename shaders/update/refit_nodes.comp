// See refit.glsl and split_nodes.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#include "update/refit.glsl"
#include "update/split_nodes.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_update(builds);
    select_pruned_bvh();
    if (exceeds_scratch())
        return;
    if (SERIAL_MEMORY)
        refit_nodes();
    else
        refit_node_parts();
}
