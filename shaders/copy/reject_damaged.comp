// Puts an empty structure in place of one whose data was found damaged.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "copy/checksum.glsl"
#include "lib/header.glsl"

layout(push_constant) uniform Arguments {
    uvec2 structure;
    uint capacity_blocks;
    SumAt damage;
};

void main()
{
    const CoppiceHeader header = make_header(COPPICE_TRIANGLES, 0u, 1u, 0u, 0u, 0u);
    if (THREAD != 0u)
        return;
    if (take_sum(damage) == 0u || header.block_count > capacity_blocks)
        return;
    for (uint i = 0u; i < header.block_count * QUADS_PER_BLOCK; i++)
        QUAD(structure, i) = i < QUADS_PER_BLOCK ? header_quad(header, structure, i) : uvec4(0u);
}
