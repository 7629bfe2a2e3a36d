// Puts the triangles or AABBs of each leaf back in their original order.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "copy/decoded.glsl"

void store_vertex(DecodedWordsAt at, const uint index, const vec3 vertex)
{
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        at.words[3u * index + axis] = floatBitsToUint(vertex[axis]);
}

void store_triangle(DecodedWordsAt at, const CoppiceLeaf leaf, const bool second)
{
    [[unroll]] for (uint corner = 0u; corner < 3u; corner++)
        store_vertex(at, corner, coppice_corner(leaf, second, corner));
}

void main()
{
    const CoppiceHeader header = CoppiceHeaderAt(structure).header;
    const Span tile = tile_of((fits(header) && header.geometry_type != COPPICE_INSTANCES) ? header.leaf_count : 0u);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        const CoppiceLeaf leaf = coppice_load_leaf(structure, header.first_leaf_block + i);
        const uint first = stored_geometry(header, leaf.geometry).first_primitive;
        DecodedWordsAt at = DecodedWordsAt(decoded_primitive(header, first + leaf.first_primitive));
        if ((leaf.flags & COPPICE_LEAF_BOX) != 0u) {
            store_vertex(at, 0u, coppice_vertex(leaf, 0u));
            store_vertex(at, 1u, coppice_vertex(leaf, 1u));
        } else {
            store_triangle(at, leaf, false);
        }
        if ((leaf.flags & COPPICE_LEAF_PAIR) != 0u)
            store_triangle(DecodedWordsAt(decoded_primitive(header, first + leaf.second_primitive)), leaf, true);
    }
}
