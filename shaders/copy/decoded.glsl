// The output of coppice_cmd_decode, which coppice.h describes.
#ifndef DECODED_GLSL
#define DECODED_GLSL

#include "lib/header.glsl"

layout(buffer_reference, buffer_reference_align = 4) buffer DecodedWordsAt { uint words[9]; };

layout(push_constant) uniform Arguments {
    uvec2 structure;
    uvec2 decoded;
    uvec2 capacity;
};

uint words_per_primitive(const CoppiceHeader header)
{
    return header.geometry_type == COPPICE_TRIANGLES ? 9u : (header.geometry_type == COPPICE_BOXES ? 6u : 16u);
}

uvec2 primitive_offset(const CoppiceHeader header, const uint primitive)
{
    return coppice_element(uvec2(16u + header.geometry_count * CoppiceGeometrySize, 0u), primitive,
                           4u * words_per_primitive(header));
}

uvec2 decoded_primitive(const CoppiceHeader header, const uint primitive)
{
    return coppice_add(decoded, primitive_offset(header, primitive));
}

bool fits(const CoppiceHeader header)
{
    const uvec2 size = primitive_offset(header, header.primitive_count);
    return size.y != capacity.y ? size.y < capacity.y : size.x <= capacity.x;
}

CoppiceGeometry stored_geometry(const CoppiceHeader header, const uint index)
{
    return CoppiceGeometryAt(coppice_element(coppice_block(structure, header.table_block), index, CoppiceGeometrySize))
        .geometry;
}

#endif
