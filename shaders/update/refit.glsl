// An update keeps the BVH's topology and rewrites its leaves and AABBs. It reads the source and writes the destination,
// which may be the same. Exact AABBs pass through scratch, so that quantisation never adds up.
#ifndef REFIT_GLSL
#define REFIT_GLSL

#include "update/bottom_up.glsl"
#include "update/prune.glsl"

void refit_leaf(const uint i)
{
    const uint block = bvh.first_leaf_block + i;
    const LeafSource source = load_source(build.source, block);
    const uint given = given_index(source), index = exceeds_scratch() ? given : i;
    Aabb aabb = EMPTY_AABB;
    if (given != NONE)
        aabb = store_leaf(block, source);
    else
        store_blank_leaf(block, source);
    if (index != NONE)
        store_bounds(BOUNDS(index), to_bounds(aabb));
}

void refit_leaves()
{
    const bool prunes = exceeds_destination(), moves = build.source != build.destination;
    TileSequence tiles = own_tiles();
    if (prunes) {
        if (group_index() != 0u)
            return;
        prune_bvh();
        workgroup_barrier();
        tiles.stride = TILE;
    }
    if (moves && group_index() == 0u && THREAD < QUADS_PER_BLOCK)
        QUAD(build.destination, THREAD) = header_quad(bvh, build.destination, THREAD);

    // The leaves have a loop to themselves, which keeps the registers few.
    const uint table_items = bvh.geometry_type == COPPICE_INSTANCES ? bvh.primitive_count : bvh.geometry_count;
    for (uint i = first_item(tiles); i < max(bvh.node_count, table_items + QUADS_PER_BLOCK); i = next_item(tiles, i)) {
        if (i < bvh.node_count && exceeds_scratch())
            PENDING_NODE(i).arrivals = 0u;
        else if (i < bvh.node_count)
            store_bounds(NODE_BOUNDS(i), NO_BOUNDS);
        if (moves || bvh.geometry_type == COPPICE_INSTANCES)
            write_table_item(bvh, i, !prunes);
    }
    for (uint i = first_item(tiles); i < bvh.leaf_count; i = next_item(tiles, i))
        refit_leaf(i);
}

// Each node propagates the bounds of its own leaves to its ancestors, for as long as they grow something. A thread
// stops only where others have written larger bounds on every side, and those go on. Unlike a bottom-up pass that waits
// for siblings, this needs no fence.
void propagate_from_node(const uint start)
{
    const Links node = load_links(start);
    const uint leaf_count = bitCount(node.leaf_slots);
    if (leaf_count == 0u)
        return;

    Bounds bounds = NO_BOUNDS;
    [[unroll]] for (uint rank = 0u; rank < COPPICE_WIDTH; rank++) {
        const Bounds leaf =
            load_bounds(BOUNDS(node.first_leaf_block - bvh.first_leaf_block + min(rank, leaf_count - 1u)));
        bounds = Bounds(min(bounds.low, leaf.low), min(bounds.high, leaf.high));
    }

    uint index = start;
    if ((node.node_slots_and_ranks & 0xffu) == 0u && start != 0u) {
        store_bounds(NODE_BOUNDS(start), bounds);
        index = node.parent >> 3;
    }
    for (bool grew = true; grew;) {
        const uint parent = NODE_QUAD(build.source, index, 1u).w;
        grew = atomic_grow(NODE_BOUNDS(index), bounds) && index != 0u;
        index = parent >> 3;
    }
}

void propagate_bounds()
{
    const TileSequence tiles = own_tiles();
    const uint count = exceeds_scratch() ? 0u : bvh.node_count;
    for (uint i = first_item(tiles); i < count; i = next_item(tiles, i))
        propagate_from_node(i);
}

void refit_node(const uint index)
{
    const Links node = load_links(index);
    Aabb aabbs[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        // An empty slot has rank 0, and loads an AABB only so that no load waits behind a branch.
        const bool is_node = ((node.node_slots_and_ranks >> slot) & 1u) != 0u;
        const bool is_leaf = ((node.leaf_slots >> slot) & 1u) != 0u;
        const uint first =
            is_node ? bvh.leaf_count + node.first_node : (is_leaf ? node.first_leaf_block - bvh.first_leaf_block : 0u);
        const Bounds bounds = load_bounds(BOUNDS(first + coppice_rank(node.node_slots_and_ranks, slot)));
        aabbs[slot] = (is_node || is_leaf) ? to_aabb(bounds) : EMPTY_AABB;
    }
    CoppiceNodeAt at = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_node_aabbs(at, quantise(aabbs), node.leaf_slots);
    at.links = pack_links(node);
}

void refit_nodes()
{
    const TileSequence tiles = own_tiles();
    if (exceeds_scratch()) {
        refit_bottom_up(tiles);
        return;
    }
    for (uint i = first_item(tiles); i < bvh.node_count; i = next_item(tiles, i))
        refit_node(i);
}

#endif
