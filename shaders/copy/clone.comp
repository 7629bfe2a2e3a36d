// Copies the bytes in use. A structure holds offsets, so only a TLAS's own address changes.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#define TILE_SIZE 512
#include "lib/header.glsl"

layout(push_constant) uniform Arguments {
    uvec2 source;
    uvec2 destination;
};

void main()
{
    const Span tile = tile_of(CoppiceHeaderAt(source).header.block_count * QUADS_PER_BLOCK);
    const uint geometry_type = CoppiceHeaderAt(source).header.geometry_type;
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        const uvec4 quad = QUAD(source, i);
        QUAD(destination, i) = i == RESERVED_QUAD ? with_own_address(quad, geometry_type, destination) : quad;
    }
}
