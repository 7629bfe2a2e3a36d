// A whole update in one workgroup.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 1024
#define COHERENT coherent
#include "update/refit.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_update(builds);
    refit_leaves();
    workgroup_barrier();
    if (exceeds_scratch()) {
        refit_bottom_up(own_tiles());
        return;
    }
    spread_bounds();
    workgroup_barrier();
    refit_nodes();
}
