// An update with too few primitives, into another structure that may be too small for the source's BVH.
// The leaves that were given keep their order, which follows the Morton curve in stretches, under a complete tree.
#ifndef PRUNE_GLSL
#define PRUNE_GLSL

#include "update/bvh.glsl"

// As in a heap, the children of node i are items 8i + 1 to 8i + 8, where the leaves follow the nodes.
void store_heap_node(const CoppiceHeader header, const uint index)
{
    const uint RANKS_IN_SLOT_ORDER = 076543210u;
    const uint first = COPPICE_WIDTH * index + 1u, first_leaf = max(first, header.node_count);
    const uint nodes = min(first_leaf - first, COPPICE_WIDTH);
    const uint children = min(header.node_count + header.leaf_count - first, COPPICE_WIDTH);
    const uint node_slots = (1u << nodes) - 1u, leaf_slots = ((1u << children) - 1u) ^ node_slots;
    const uint ranks = bitfieldExtract(RANKS_IN_SLOT_ORDER, 0, 3 * int(nodes)) |
                       (bitfieldExtract(RANKS_IN_SLOT_ORDER, 0, 3 * int(children - nodes)) << (3u * nodes));
    NODE_QUAD(build.destination, index, 0u) = uvec4(0u, 0u, 0u, leaf_slots);
    NODE_QUAD(build.destination, index, 1u) =
        uvec4(first, header.first_leaf_block + first_leaf - header.node_count, node_slots | (ranks << 8), index - 1u);
}

// By a whole workgroup. Leaves the links and the leaves' sources in the destination, which becomes the source.
void prune_bvh()
{
    uint given = 0u;
    for (uint i = LANE; i < bvh.leaf_count; i += SUBGROUP_SIZE)
        given += uint(given_index(load_source(build.source, bvh.first_leaf_block + i)) != NONE);
    given = min(subgroupAdd(given), build.primitive_count);
    const uint node_count = ceil_div(max(given, 2u) - 1u, COPPICE_WIDTH - 1u);
    const CoppiceHeader header =
        make_header(bvh.geometry_type, bvh.build_flags, node_count, given, build.geometry_count, build.primitive_count);

    for (uint first = 0u, placed = 0u; first < bvh.leaf_count && gl_SubgroupID == 0u; first += SUBGROUP_SIZE) {
        const LeafSource source =
            load_source(build.source, bvh.first_leaf_block + min(first + LANE, bvh.leaf_count - 1u));
        const bool kept = first + LANE < bvh.leaf_count && given_index(source) != NONE;
        const uvec4 lanes = subgroupBallot(kept);
        const uint index = placed + subgroupBallotExclusiveBitCount(lanes);
        const uint pairing = has_second(GEOMETRY(given_geometry(source)), source) ? source.pairing : 0u;
        if (kept && index < given)
            LEAF_TAIL(build.destination, header.first_leaf_block + index) =
                uvec4(pairing, source.geometry, source.primitive, 0u);
        placed += subgroupBallotBitCount(lanes);
    }
    for (uint i = THREAD; i < node_count; i += GROUP_SIZE)
        store_heap_node(header, i);

    bvh = header;
    build.source = build.destination;
}

#endif
