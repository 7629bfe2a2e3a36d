// Stores what surrounds the BVH: the header, the padding after the nodes, and the table.
#ifndef WRITE_TABLE_GLSL
#define WRITE_TABLE_GLSL

#include "build/input.glsl"
#include "lib/header.glsl"

// How many items a step must cover to write the leaves and the table.
uint item_count()
{
    return max(build.primitive_count + build.max_extra_leaves, build.geometry_count + QUADS_PER_BLOCK);
}

// Instance i of the input, or an inactive one if there are fewer.
void copy_instance(const uvec2 destination, const uint i)
{
    const bool given = i < build.primitive_count;
    InputQuads source = InputQuads(given ? instance_address(GEOMETRY(0u), i) : build.geometries);
    [[unroll]] for (uint quad = 0u; quad < trip_count(QUADS_PER_BLOCK); quad++)
        QUAD(destination, quad) = source.quads[quad] & uvec4(given ? ~0u : 0u);
}

// An update that `keeps_geometries` takes their table from its source. Instances that it is not given become inactive.
void write_table_item(const CoppiceHeader header, const uint i, const bool keeps_geometries)
{
    const uint padding = quads_before_leaves(header.node_count) + i;
    if (padding < header.first_leaf_block * QUADS_PER_BLOCK)
        QUAD(build.destination, padding) = uvec4(0u);

    const uvec2 table = coppice_block(build.destination, header.table_block);
    if (header.geometry_type == COPPICE_INSTANCES) {
        if (i < header.primitive_count && header.plain_block == 0u)
            copy_instance(coppice_block(table, i), i);
    } else if (i < (header.block_count - header.table_block) * QUADS_PER_BLOCK) {
        uvec4 entry = uvec4(0u);
        if (keeps_geometries)
            entry = QUAD(coppice_block(build.source, header.table_block), i);
        else if (i < header.geometry_count)
            entry = uvec4(GEOMETRY(i).first_primitive, GEOMETRY(i).primitive_count, GEOMETRY(i).flags, 0u);
        QUAD(table, i) = entry;
    }
}

#endif
