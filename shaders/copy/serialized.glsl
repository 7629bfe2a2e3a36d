// The parts of serialized data. Past its header it is aligned to eight bytes only.
#ifndef SERIALIZED_GLSL
#define SERIALIZED_GLSL

#include "lib/header.glsl"

layout(buffer_reference, buffer_reference_align = 8) buffer SerializedAt { CoppiceSerializedHeader header; };
layout(buffer_reference, buffer_reference_align = 8) buffer SerializedBodyAt { CoppiceHeader header; };
layout(buffer_reference, buffer_reference_align = 8) buffer SerializedPairsAt { uvec2 pairs[2]; };

// The quad of a CoppiceHeader that ends in its build flags.
const uint FLAGS_QUAD = 0u;

// BLASes may be rebuilt before the data is loaded, so the plain TLAS is serialized, which refers only to their roots.
uvec2 serialized_part(const uvec2 structure)
{
    return coppice_block(structure, CoppiceHeaderAt(structure).header.plain_block);
}

uint instance_count(const CoppiceHeader header)
{
    return header.geometry_type == COPPICE_INSTANCES ? header.primitive_count : 0u;
}

// The body follows the last address.
uvec2 instance_slot(const uvec2 data, const uint index)
{
    return coppice_element(coppice_add(data, uvec2(CoppiceSerializedHeaderSize, 0u)), index, 8u);
}

uvec2 structure_size(const CoppiceHeader header)
{
    return coppice_block(uvec2(0u), header.block_count);
}

uvec2 serialized_size(const CoppiceHeader header)
{
    return instance_slot(structure_size(header), instance_count(header));
}

#endif
