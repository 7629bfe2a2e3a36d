// The last step of a build: stores the leaves, the table and the header.
#ifndef WRITE_LEAVES_GLSL
#define WRITE_LEAVES_GLSL

#include "build/leaf.glsl"
#include "build/destination.glsl"
#include "build/outputs.glsl"
#include "build/write_table.glsl"
#include "lib/stamp.glsl"

// All the leaves of an instance write the same.
void write_opened_stamp(const CoppiceHeader header, const uint instance, const uint entry)
{
    const uint stamp = coppice_stamp(load_instance(GEOMETRY(0u), instance).structure);
    coppice_opened_stamp(build.destination, header.reserved[0], instance).stamp = entry != 0u ? stamp : 0u;
}

// A BLAS of one leaf or none is never opened, and zero tells it from all that are.
CoppiceHeader stamped(CoppiceHeader header)
{
    if (header.geometry_type != COPPICE_INSTANCES && header.leaf_count > 1u)
        header.reserved[0] = take_stamp(coppice_add(build_address, uvec2(STAMP_COUNTER_OFFSET, 0u)));
    return header;
}

void write_leaves(const Span span, const CoppiceHeader header)
{
    for (uint i = span.begin + THREAD; keeps_looping(i < span.end); i += GROUP_SIZE) {
        const bool has_leaf = i < min(span.end, header.leaf_count);
        CoppiceLeaf leaf;
        if (has_leaf) {
            const uvec2 words = load_output_source(i);
            const LeafSource source = unpack_source(words);
            const uint geometry = build.geometry_type == COPPICE_INSTANCES ? 0u : source.geometry;
            Aabb aabb;
            leaf = make_leaf(load_geometry(geometry), source, aabb);
            if (header.plain_block != 0u)
                write_opened_stamp(header, words.x, words.y);
        }
        store_leaf(has_leaf ? header.first_leaf_block + i : NONE, leaf);
        if (i < min(span.end, QUADS_PER_BLOCK))
            QUAD(build.destination, i) =
                header_quad(i == RESERVED_QUAD ? stamped(header) : header, build.destination, i);
        if (i < span.end)
            write_table_item(header, i, false);
    }
}

#endif
