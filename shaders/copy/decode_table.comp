// Decodes the header, the geometries and any instances. Triangles and AABBs start out inactive.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "copy/decoded.glsl"

void decode_item(const CoppiceHeader header, const uint i)
{
    const bool is_tlas = header.geometry_type == COPPICE_INSTANCES;
    if (i < header.geometry_count) {
        const CoppiceGeometry entry =
            is_tlas ? CoppiceGeometry(0u, header.primitive_count, 0u, 0u) : stored_geometry(header, i);
        QUAD(decoded, 1u + i) = uvec4(entry.first_primitive, entry.primitive_count, entry.flags, 0u);
    }
    if (i >= header.primitive_count)
        return;
    if (is_tlas) {
        const uvec2 from = coppice_instance_address(structure, i), to = decoded_primitive(header, i);
        [[unroll]] for (uint quad = 0u; quad < QUADS_PER_BLOCK; quad++)
            QUAD(to, quad) = QUAD(from, quad);
    } else {
        for (uint word = 0u; word < words_per_primitive(header); word++)
            DecodedWordsAt(decoded_primitive(header, i)).words[word] = 0x7fc00000u;
    }
}

void main()
{
    const CoppiceHeader header = CoppiceHeaderAt(structure).header;
    if (group_index() == 0u && THREAD == 0u)
        QUAD(decoded, 0u) =
            uvec4(primitive_offset(header, header.primitive_count), header.geometry_type, header.geometry_count);

    const Span tile = tile_of(fits(header) ? max(header.geometry_count, header.primitive_count) : 0u);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE)
        decode_item(header, i);
}
