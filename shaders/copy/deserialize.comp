// Loads serialized data, giving each instance the address that the application has put in its slot.
// BLASes are not read: they may not exist yet.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#define TILE_SIZE 1024
#include "copy/checksum.glsl"
#include "copy/serialized.glsl"
#include "lib/stamp.glsl"

layout(push_constant) uniform Arguments {
    uvec2 data;
    uvec2 structure;
    uvec2 stamp_counter;
    uint capacity_blocks;
    SumAt damage; // stays zero if the headers and the checksum are right
};

// The outer header's sizes must agree with each other before they are trusted to find the inner one, and
// the inner one must be what a build of its counts writes. A split triangle can have any number of leaves.
bool load_header(out CoppiceHeader header)
{
    const CoppiceSerializedHeader outer = SerializedAt(data).header;
    const uint instances = outer.instance_count.x;
    const bool plausible = outer.format_uuid == uint[](COPPICE_FORMAT_UUID) && outer.instance_count.y == 0u &&
                           instances < min(capacity_blocks, 1u << 24) && outer.structure_size.y < 16u &&
                           (outer.structure_size.y != 0u || outer.structure_size.x > CoppiceHeaderSize) &&
                           outer.serialized_size == instance_slot(outer.structure_size, instances);
    header = SerializedBodyAt(plausible ? instance_slot(data, instances) : data).header;
    return plausible && header.geometry_type <= COPPICE_INSTANCES &&
           header.node_count - 1u < max(header.leaf_count, 1u) &&
           (header.leaf_count <= header.primitive_count || header.geometry_type == COPPICE_TRIANGLES) &&
           header.leaf_count < (1u << 30) && header.primitive_count < (1u << 29) &&
           header.geometry_count < (1u << 24) &&
           header == make_header(header.geometry_type, header.build_flags, header.node_count, header.leaf_count,
                                 header.geometry_count, header.primitive_count) &&
           instance_count(header) == instances && structure_size(header) == outer.structure_size &&
           header.block_count <= capacity_blocks;
}

// Both an instance's leaf and its entry in the table keep the address in their last sixteen bytes.
uvec4 relocate(const CoppiceHeader header, const uint block, const uvec4 quad)
{
    const bool is_leaf = block < header.table_block;
    const uint index = is_leaf ? min(quad.z & 0xffffffu, header.primitive_count - 1u) : block - header.table_block;
    const uvec2 address = SerializedPairsAt(instance_slot(data, index)).pairs[0];
    return is_leaf ? uvec4(address, address != uvec2(0u) ? quad.z : index, quad.w) : uvec4(quad.xy, address);
}

void main()
{
    CoppiceHeader header;
    if (!load_header(header)) {
        if (group_index() == 0u && THREAD == 0u)
            damage.value = 1u;
        return;
    }

    const uvec2 body = instance_slot(data, instance_count(header));
    const uint checksum = SerializedPairsAt(coppice_element(body, CHECKSUM_QUAD, 16u)).pairs[1].y;
    const bool checked = has_checksum(header.build_flags, header.leaf_count, checksum);

    uint terms = 0u;
    const Span tile = tile_of(header.block_count * QUADS_PER_BLOCK);
    [[dont_unroll]] for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        SerializedPairsAt at = SerializedPairsAt(coppice_element(body, i, 16u));
        uvec4 quad = uvec4(at.pairs[0], at.pairs[1]);
        if (i == CHECKSUM_QUAD) {
            quad.w = NO_PARENT;
            terms -= checksum;
        }
        terms += checksum_term(i, quad.x, quad.y, quad.z, quad.w);
        if (i == FLAGS_QUAD)
            quad.w &= ~CHECKSUM_MARK_BITS;

        const uint block = i / QUADS_PER_BLOCK;
        if (header.geometry_type == COPPICE_INSTANCES && block >= header.first_leaf_block && i % QUADS_PER_BLOCK == 3u)
            quad = relocate(header, block, quad);
        if (header.geometry_type != COPPICE_INSTANCES && i == RESERVED_QUAD)
            quad.x = take_stamp(stamp_counter);
        QUAD(structure, i) = i == RESERVED_QUAD ? with_own_address(quad, header.geometry_type, structure) : quad;
    }
    add_to_sum(damage, checked ? terms : 0u);
}
