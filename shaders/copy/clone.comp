// Copies the bytes in use. A structure holds offsets only, so nothing needs relocating.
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
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE)
        QUAD(destination, i) = QUAD(source, i);
}
