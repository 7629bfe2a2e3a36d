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
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE) {
        if (i < header.leaf_count) {
            const uvec2 source = load_output_source(i);
            store_leaf(header.first_leaf_block + i, unpack_source(source));
            if (header.plain_block != 0u)
                write_opened_stamp(header, source.x, source.y);
        }
        if (i < QUADS_PER_BLOCK)
            QUAD(build.destination, i) =
                header_quad(i == RESERVED_QUAD ? stamped(header) : header, build.destination, i);
        write_table_item(header, i, false);
    }
}

#endif
