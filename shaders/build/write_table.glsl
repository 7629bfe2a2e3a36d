// Stores what surrounds the tree: the header, the padding after the nodes, and the table.
#ifndef WRITE_TABLE_GLSL
#define WRITE_TABLE_GLSL

#include "build/input.glsl"
#include "lib/header.glsl"

// How many items a step must cover to write the leaves and the table.
uint item_count()
{
    return max(build.primitive_count + build.spare_leaves, build.geometry_count + QUADS_PER_BLOCK);
}

void write_table_item(const CoppiceHeader header, const uint i)
{
    const uint padding = quads_before_leaves(header.node_count) + i;
    if (padding < header.first_leaf_block * QUADS_PER_BLOCK)
        QUAD(build.destination, padding) = uvec4(0u);

    const uvec2 table = coppice_block(build.destination, header.table_block);
    if (header.geometry_type == COPPICE_INSTANCES) {
        if (i < header.primitive_count && header.plain_block == 0u)
            CoppiceInstanceAt(coppice_block(table, i)).instance = load_instance(GEOMETRY(0u), i);
    } else if (i < (header.block_count - header.table_block) * QUADS_PER_BLOCK) {
        CoppiceGeometry entry = CoppiceGeometry(0u, 0u, 0u, 0u);
        if (i < min(header.geometry_count, build.geometry_count))
            entry = CoppiceGeometry(GEOMETRY(i).first_primitive, GEOMETRY(i).primitive_count, GEOMETRY(i).flags, 0u);
        CoppiceGeometryAt(coppice_element(table, i, CoppiceGeometrySize)).geometry = entry;
    }
}

#endif
