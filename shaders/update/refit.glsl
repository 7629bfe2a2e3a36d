// An update keeps the tree and renews its leaves and boxes. It reads the source and writes the destination,
// which may be the same. Exact boxes pass through scratch, so that quantisation never adds up.
#ifndef REFIT_GLSL
#define REFIT_GLSL

#include "update/climb.glsl"
#include "update/prune.glsl"

void refit_leaf(const uint i)
{
    const uint block = tree.first_leaf_block + i;
    const Source source = load_source(build.source, block);
    const uint given = given_index(source), index = outgrows_scratch() ? given : i;
    Box box = EMPTY_BOX;
    if (given != NONE)
        box = store_leaf(block, source);
    else
        store_blank_leaf(block, source);
    if (index != NONE)
        store_bounds(BOUNDS(index), to_bounds(box));
}

void refit_leaves()
{
    const bool prunes = outgrows_destination(), moves = build.source != build.destination;
    Share share = own_tiles();
    if (prunes) {
        if (group_index() != 0u)
            return;
        prune_tree();
        finish_step();
        share.stride = TILE;
    }
    if (moves && group_index() == 0u && THREAD < QUADS_PER_BLOCK)
        QUAD(build.destination, THREAD) = header_quad(tree, THREAD);

    // The leaves have a loop to themselves, which keeps the registers few.
    const uint table_items = tree.geometry_type == COPPICE_INSTANCES ? tree.primitive_count : tree.geometry_count;
    for (uint i = first_item(share); i < max(tree.node_count, table_items + QUADS_PER_BLOCK); i = next_item(share, i)) {
        if (i < tree.node_count && outgrows_scratch())
            WAITING(i).arrivals = 0u;
        else if (i < tree.node_count)
            store_bounds(NODE_BOUNDS(i), NO_BOUNDS);
        if (moves || tree.geometry_type == COPPICE_INSTANCES)
            write_table_item(tree, i, !prunes);
    }
    for (uint i = first_item(share); i < tree.leaf_count; i = next_item(share, i))
        refit_leaf(i);
}

// Each node hands the bounds of its own leaves up the tree, for as long as they widen something. Whoever stops
// has been beaten on every side by others, who go on. Unlike a climb that waits for siblings, this needs no fence.
void spread_from_node(const uint start)
{
    const Links node = load_links(start);
    const uint leaf_count = bitCount(node.leaf_slots);
    if (leaf_count == 0u)
        return;

    Bounds bounds = NO_BOUNDS;
    [[unroll]] for (uint rank = 0u; rank < COPPICE_WIDTH; rank++) {
        const Bounds leaf = load_bounds(BOUNDS(node.first_leaf_block - tree.first_leaf_block + min(rank, leaf_count - 1u)));
        bounds = Bounds(min(bounds.low, leaf.low), min(bounds.high, leaf.high));
    }

    uint index = start;
    if ((node.node_slots_and_ranks & 0xffu) == 0u && start != 0u) {
        store_bounds(NODE_BOUNDS(start), bounds);
        index = node.parent >> 3;
    }
    for (bool grew = true; grew;) {
        const uint parent = NODE_QUAD(build.source, index, 1u).w;
        grew = widen(NODE_BOUNDS(index), bounds) && index != 0u;
        index = parent >> 3;
    }
}

void spread_bounds()
{
    const Share share = own_tiles();
    const uint count = outgrows_scratch() ? 0u : tree.node_count;
    for (uint i = first_item(share); i < count; i = next_item(share, i))
        spread_from_node(i);
}

void refit_node(const uint index)
{
    const Links node = load_links(index);
    Box boxes[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        // An empty slot has rank 0, and loads a box only so that no load waits behind a branch.
        const bool is_node = ((node.node_slots_and_ranks >> slot) & 1u) != 0u, is_leaf = ((node.leaf_slots >> slot) & 1u) != 0u;
        const uint first = is_node ? tree.leaf_count + node.first_node : (is_leaf ? node.first_leaf_block - tree.first_leaf_block : 0u);
        const Bounds bounds = load_bounds(BOUNDS(first + coppice_rank(node.node_slots_and_ranks, slot)));
        boxes[slot] = (is_node || is_leaf) ? to_box(bounds) : EMPTY_BOX;
    }
    CoppiceNodeAt at = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_node_boxes(at, quantise(boxes), node.leaf_slots);
    at.links = pack_links(node);
}

void refit_nodes()
{
    const Share share = own_tiles();
    if (outgrows_scratch()) {
        climb_nodes(share);
        return;
    }
    for (uint i = first_item(share); i < tree.node_count; i = next_item(share, i))
        refit_node(i);
}

#endif
