// Writes the address in each instance and the structure as it stands, and sums the checksum.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#define TILE_SIZE 1024
#include "copy/checksum.glsl"
#include "copy/serialized.glsl"

layout(push_constant) uniform Arguments {
    uvec2 structure;
    uvec2 data;
    SumAt sum;
};

void main()
{
    const uvec2 part = serialized_part(structure);
    const CoppiceHeader header = CoppiceHeaderAt(part).header;
    const uint instances = instance_count(header);
    const uvec2 body = instance_slot(data, instances);

    uint terms = 0u;
    const Span tile = tile_of(header.block_count * QUADS_PER_BLOCK);
    [[dont_unroll]] for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        uvec4 quad = QUAD(part, i);
        // Readers of version 1 refuse reserved words that are not zero.
        if (i == RESERVED_QUAD)
            quad = uvec4(0u);
        quad.w = i == FLAGS_QUAD ? ((quad.w & ~CHECKSUM_MARK_BITS) | CHECKSUM_MARK)
                                 : (i == CHECKSUM_QUAD ? NO_PARENT : quad.w);
        terms += checksum_term(i, quad.x, quad.y, quad.z, quad.w);

        SerializedPairsAt at = SerializedPairsAt(coppice_element(body, i, 16u));
        at.pairs[0] = quad.xy;
        at.pairs[1] = quad.zw;
        if (i < instances)
            SerializedPairsAt(instance_slot(data, i)).pairs[0] =
                CoppiceInstanceAt(coppice_instance_address(part, i)).instance.structure;
    }
    add_to_sum(sum, terms);
}
