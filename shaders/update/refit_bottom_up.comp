// See bottom_up.glsl. It is seldom needed, and its registers would halve the threads of a kernel that it shared.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 64
#include "update/bottom_up.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_update(builds);
    select_pruned_bvh();
    if (exceeds_scratch())
        refit_bottom_up(own_tiles());
}
