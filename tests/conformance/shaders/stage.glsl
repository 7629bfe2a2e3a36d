// A draw has one point for each ray, on a pixel of its own, or else one task or mesh invocation.
// One stage, chosen by specialisation, traces.
#include "query.glsl"

layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;
layout(constant_id = 0) const bool traces = false;

const uint side = 16;

vec4 pixel_of(uint index)
{
    return vec4((vec2(index % side, index / side) + 0.5) * 2.0 / side - 1.0, 0.0, 1.0);
}

uint index_at(vec2 pixel)
{
    return uint(pixel.y) * side + uint(pixel.x);
}

void trace_at(vec4 position)
{
    if (traces)
        trace(scene, index_at((position.xy + 1.0) * side / 2.0));
}
