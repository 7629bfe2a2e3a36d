// Refitting a tree that is larger than its scratch allows for, which has a box only for each primitive given.
// A node is finished by the last of its children to arrive, and leaves its box in place of one of theirs. Until then
// its own bytes hold its count of arrivals, and which box each child node has left.
#ifndef CLIMB_GLSL
#define CLIMB_GLSL

#include "update/bounds.glsl"

layout(buffer_reference, buffer_reference_align = 16) coherent buffer WaitingNodeAt {
    uint arrivals;
    layout(offset = 32) uint box_indices[COPPICE_WIDTH];
};
layout(buffer_reference, buffer_reference_align = 16) coherent buffer HandedBoundsAt { uvec4 low; uvec4 high; };

#define WAITING(node) WaitingNodeAt(coppice_node_address(build.destination, node))

// Returns the index of the node's box, or NONE if nothing under it was given.
uint finish_node(const uint index, const Links links)
{
    Box boxes[COPPICE_WIDTH];
    uint kept = NONE;
    [[dont_unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        uint child = NONE;
        if (((links.node_slots_and_ranks >> slot) & 1u) != 0u)
            child = WAITING(index).box_indices[slot];
        else if (((links.leaf_slots >> slot) & 1u) != 0u)
            child = given_index(load_source(build.destination, links.first_leaf_block + coppice_rank(links.node_slots_and_ranks, slot)));
        HandedBoundsAt at = HandedBoundsAt(BOUNDS(child != NONE ? child : 0u));
        boxes[slot] = child != NONE ? to_box(Bounds(at.low.xyz, at.high.xyz)) : EMPTY_BOX;
        kept = min(kept, child);
    }
    CoppiceNodeAt node = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_node_boxes(node, quantise(boxes), links.leaf_slots);
    const Bounds whole = to_bounds(union_of(boxes));
    node.links = pack_links(links);
    if (kept != NONE) {
        HandedBoundsAt(BOUNDS(kept)).low = uvec4(whole.low, 0u);
        HandedBoundsAt(BOUNDS(kept)).high = uvec4(whole.high, 0u);
    }
    return kept;
}

// By a whole subgroup. Each lane starts at the nodes of its tiles that have only leaves, and takes one step a trip.
void climb_nodes(const Share share)
{
    uint next = first_item(share), index = NONE;
    while (subgroupAny(next < tree.node_count || index != NONE)) {
        const bool starts = index == NONE && next < tree.node_count;
        if (starts) {
            index = next;
            next = next_item(share, next);
        }
        const Links links = load_links(index != NONE ? index : 0u);
        if (starts && (links.node_slots_and_ranks & 0xffu) != 0u)
            index = NONE;

        const uint parent = index != NONE && index != 0u ? links.parent >> 3 : NONE;
        if (index != NONE) {
            const uint box = finish_node(index, links);
            if (parent != NONE)
                WAITING(parent).box_indices[links.parent & 7u] = box;
        }
        memoryBarrierBuffer();
        index = NONE;
        if (parent != NONE && atomicAdd(WAITING(parent).arrivals, 1u) + 1u == bitCount(load_links(parent).node_slots_and_ranks & 0xffu))
            index = parent;
        memoryBarrierBuffer();
    }
}

#endif
