// Writes the specification's header, the address in each instance, and the structure as it stands.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#define TILE_SIZE 512
#include "copy/serialized.glsl"

layout(push_constant) uniform Arguments {
    uvec2 structure;
    uvec2 data;
    uvec2 driver_uuid_low;
    uvec2 driver_uuid_high;
};

void main()
{
    const uvec2 part = serialized_part(structure);
    const CoppiceHeader header = CoppiceHeaderAt(part).header;
    const uint instances = instance_count(header);
    const uvec2 body = instance_slot(data, instances);

    const Span tile = tile_of(header.block_count * QUADS_PER_BLOCK);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        uvec4 quad = QUAD(part, i);
        if (i == STAMP_QUAD)
            quad.x = 0u;
        SerializedPairsAt(coppice_element(body, i, 16u)).pairs = uvec2[](quad.xy, quad.zw);
        if (i < instances)
            SerializedPairsAt(instance_slot(data, i)).pairs[0] = CoppiceInstanceAt(coppice_instance_address(part, i)).instance.structure;
    }
    if (tile.begin + THREAD == 0u) {
        SerializedAt(data).header = CoppiceSerializedHeader(
            uint[](driver_uuid_low.x, driver_uuid_low.y, driver_uuid_high.x, driver_uuid_high.y), uint[](COPPICE_FORMAT_UUID),
            serialized_size(header), structure_size(header), uvec2(instances, 0u));
    }
}
