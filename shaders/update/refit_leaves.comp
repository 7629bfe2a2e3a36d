// See refit.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "update/refit.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    refit_leaves(tile_of(item_count()));
}
