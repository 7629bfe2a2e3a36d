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
    if (THREAD != 0u || damage.value == 0u || header.block_count > capacity_blocks)
        return;
    QUAD(structure, 0u) = uvec4(header.magic, header.version, header.geometry_type, header.build_flags);
    QUAD(structure, 1u) = uvec4(header.node_count, header.leaf_count, header.geometry_count, header.primitive_count);
    QUAD(structure, 2u) = uvec4(header.first_leaf_block, header.table_block, header.block_count, header.plain_block);
    for (uint i = 3u; i < header.block_count * QUADS_PER_BLOCK; i++)
        QUAD(structure, i) = uvec4(0u);
}
