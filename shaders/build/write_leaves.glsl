// The last step of a build: stores the leaves, the table and the header.
#ifndef WRITE_LEAVES_GLSL
#define WRITE_LEAVES_GLSL

#include "build/leaf.glsl"
#include "build/place.glsl"
#include "build/write_table.glsl"

void write_leaves(const Span span, const CoppiceHeader header)
{
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE) {
        if (i < header.leaf_count)
            store_leaf(header.first_leaf_block + i, unpack_source(SOURCE(i)));
        if (i == 0u)
            store_header(header);
        write_table_item(header, i);
    }
}

#endif
