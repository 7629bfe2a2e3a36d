// Where the parts of a structure lie, given its counts.
#ifndef HEADER_GLSL
#define HEADER_GLSL

#include "lib/kernel.glsl"
#include "lib/structure.glsl"

// A quad is 16 aligned bytes, anywhere in an acceleration structure.
layout(buffer_reference, buffer_reference_align = 16) buffer QuadAt { uvec4 quad; };
#define QUAD(structure, index) QuadAt(coppice_element(structure, index, 16u)).quad

const uint QUADS_PER_BLOCK = COPPICE_BLOCK / 16u;
const uint ALIGNED_BLOCKS = 256u / COPPICE_BLOCK;

uint quads_before_leaves(const uint node_count)
{
    return CoppiceHeaderSize / 16u + node_count * (CoppiceNodeSize / 16u);
}

uint first_leaf_block(const uint node_count)
{
    return ceil_div(quads_before_leaves(node_count), QUADS_PER_BLOCK);
}

CoppiceHeader make_header(const uint geometry_type, const uint flags, const uint node_count, const uint leaf_count,
                          const uint geometry_count, const uint primitive_count)
{
    const uint leaves = first_leaf_block(node_count), table = leaves + leaf_count;
    const uint table_size =
        geometry_type == COPPICE_INSTANCES ? primitive_count : ceil_div(geometry_count, QUADS_PER_BLOCK);
    return CoppiceHeader(COPPICE_MAGIC, COPPICE_FORMAT_VERSION, geometry_type, flags, node_count, leaf_count,
                         geometry_count, primitive_count, leaves, table, table + table_size, 0u,
                         uint[](0u, 0u, 0u, 0u));
}

// The quad of a header that is its reserved words.
const uint RESERVED_QUAD = 3u;

// A TLAS holds its own address, so that a buffer descriptor of its header can stand for it.
uvec4 with_own_address(const uvec4 reserved, const uint geometry_type, const uvec2 structure)
{
    return uvec4(reserved.xy, geometry_type == COPPICE_INSTANCES ? structure : uvec2(0u));
}

// A header is stored as quads: for a whole struct, glslang 12 writes an invalid alignment.
uvec4 header_quad(const CoppiceHeader header, const uvec2 structure, const uint i)
{
    return i == 0u ? uvec4(header.magic, header.version, header.geometry_type, header.build_flags)
         : (i == 1u ? uvec4(header.node_count, header.leaf_count, header.geometry_count, header.primitive_count)
         : (i == 2u ? uvec4(header.first_leaf_block, header.table_block, header.block_count, header.plain_block)
                   : with_own_address(uvec4(header.reserved[0], 0u, 0u, 0u), header.geometry_type, structure)));
}

#endif
