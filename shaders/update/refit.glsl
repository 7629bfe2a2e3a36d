// An update keeps the BVH's topology and rewrites its leaves and AABBs. It reads the source and writes the destination,
// which may be the same. Exact AABBs pass through scratch, so that quantisation never adds up.
#ifndef REFIT_GLSL
#define REFIT_GLSL

#include "update/bottom_up.glsl"
#include "update/prune.glsl"

// By every lane that keeps_looping.
void refit_leaf(const uint i)
{
    uint block = NONE, index = NONE;
    CoppiceLeaf leaf;
    Aabb aabb = EMPTY_AABB;
    if (SERIAL_MEMORY || i < bvh.leaf_count) {
        block = bvh.first_leaf_block + i;
        const LeafSource source = load_source(build.source, block);
        const GeometryRecord geometry = load_geometry(given_geometry(source));
        const uint given = given_index(geometry, source);
        index = exceeds_scratch() ? given : i;
        if (given != NONE)
            leaf = make_leaf(geometry, source, aabb);
        else
            leaf = blank_leaf(source);
    }
    store_leaf(block, leaf);
    store_leaf_bounds(index, to_bounds(aabb));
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
    for (uint i = first_item(tiles); keeps_looping(i < bvh.leaf_count); i = next_item(tiles, i))
        refit_leaf(i);
}

// Each node propagates the bounds of its own leaves to its ancestors, for as long as they grow something. A thread
// stops only where others have written larger bounds on every side, and those go on. Unlike a bottom-up pass that waits
// for siblings, this needs no fence. Nothing reads the root's bounds.
void propagate_bounds(const uint index)
{
    const Links node = load_links(index);
    const uint leaf_count = bitCount(node.leaf_slots);
    if (leaf_count == 0u)
        return;

    Bounds bounds = NO_BOUNDS;
    [[unroll]] for (uint rank = 0u; rank < COPPICE_WIDTH; rank++) {
        const uint leaf = node.first_leaf_block - bvh.first_leaf_block + min(rank, leaf_count - 1u);
        bounds = bounds_union(bounds, load_bounds(BOUNDS(leaf)));
    }
    uint target = index;
    if (has_only_leaves(node) && index != 0u) {
        store_bounds(NODE_BOUNDS(index), bounds);
        target = node.parent >> 3;
    }
    while (target != 0u) {
        const uint parent = NODE_QUAD(build.source, target, 1u).w;
        target = atomic_grow(NODE_BOUNDS(target), bounds) ? parent >> 3 : 0u;
    }
}

void spread_bounds()
{
    const TileSequence tiles = own_tiles();
    for (uint i = first_item(tiles); i < bvh.node_count; i = next_item(tiles, i))
        propagate_bounds(i);
}

void refit_node(const uint index)
{
    const Links node = load_links(index);
    Aabb aabbs[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const Bounds bounds = load_bounds(BOUNDS(child_bounds_index(node, slot)));
        aabbs[slot] = has_child(node, slot) ? to_aabb(bounds) : EMPTY_AABB;
    }
    CoppiceNodeAt at = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_node_aabbs(at, quantise(aabbs), node.leaf_slots);
    at.links = pack_links(node);
}

void refit_nodes()
{
    const TileSequence tiles = own_tiles();
    for (uint i = first_item(tiles); i < bvh.node_count; i = next_item(tiles, i))
        refit_node(i);
}

#endif
