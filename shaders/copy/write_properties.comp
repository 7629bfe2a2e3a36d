// Writes a CoppiceProperty of each structure, and a 1 to say that it is there.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "copy/serialized.glsl"

layout(push_constant) uniform Arguments {
    uvec2 structures;
    uvec2 results;
    uint count;
    uint property;
};

layout(buffer_reference, buffer_reference_align = 8) readonly buffer AddressAt { uvec2 address; };
layout(buffer_reference, buffer_reference_align = 8) coherent buffer ResultAt { uvec2 value; uvec2 available; };

const uint SERIALIZED_SIZE = 1u, BOTTOM_LEVEL_POINTERS = 3u;

void main()
{
    const Span tile = tile_of(count);
    for (uint first = tile.begin; first < tile.end; first += GROUP_SIZE) {
        const uint i = min(first + THREAD, tile.end - 1u);
        const uvec2 structure = AddressAt(coppice_element(structures, i, 8u)).address;
        const CoppiceHeader header = CoppiceHeaderAt(structure).header;
        ResultAt result = ResultAt(coppice_element(results, i, 16u));
        result.value = property == SERIALIZED_SIZE ? serialized_size(CoppiceHeaderAt(serialized_part(structure)).header)
                     : (property == BOTTOM_LEVEL_POINTERS ? uvec2(instance_count(header), 0u) : structure_size(header));
        memoryBarrierBuffer();
        result.available = uvec2(1u, 0u);
    }
}
