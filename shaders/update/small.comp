// A whole update in one workgroup.
#version 460
#extension GL_GOOGLE_include_directive : require

#define COHERENT coherent
#include "update/refit.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    refit_leaves(Span(0u, item_count()));
    finish_step();
    const Span nodes = Span(0u, CoppiceHeaderAt(build.source).header.node_count);
    spread_bounds(nodes);
    finish_step();
    refit_nodes(nodes);
}
