// Refitting a BVH that is larger than its scratch allows for, which has an AABB only for each primitive given.
// A node is finished by the last of its children to arrive, and leaves its AABB in place of one of theirs. Until then
// its own bytes hold its count of arrivals, and which AABB each child node has left.
#ifndef BOTTOM_UP_GLSL
#define BOTTOM_UP_GLSL

#include "update/bounds.glsl"

const uint AABB_INDICES_OFFSET = 32u; // where the planes will be

layout(buffer_reference, buffer_reference_align = 16) coherent buffer PendingNodeAt {
    uint arrivals;
    layout(offset = AABB_INDICES_OFFSET) uint aabb_indices[COPPICE_WIDTH];
};
layout(buffer_reference, buffer_reference_align = 16) coherent buffer CoherentBoundsAt { uvec4 low; uvec4 high; };
layout(buffer_reference, buffer_reference_align = 4) coherent buffer FirstWordAt { uint word; };

// Not converted from BOUNDS: SwiftShader traps on a cast between references.
#define COHERENT_BOUNDS(index) CoherentBoundsAt(coppice_element(build.outputs, index, 32u))
#define PENDING_NODE(node) PendingNodeAt(coppice_node_address(build.destination, node))

uint leaf_block(const Links links, const uint slot)
{
    return links.first_leaf_block + coppice_rank(links.node_slots_and_ranks, slot);
}

// The slots under which anything was given. For the others both a blank leaf and a child's AABB index begin with NONE.
uint given_slots(const uint index, const Links links)
{
    const uvec2 aabb_indices = coppice_add(uvec2(PENDING_NODE(index)), uvec2(AABB_INDICES_OFFSET, 0u));
    uint slots = 0u;
    for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uvec2 leaf = coppice_block(build.destination, leaf_block(links, slot));
        slots |= uint(FirstWordAt(has_slot(links.leaf_slots, slot) ? leaf : coppice_element(aabb_indices, slot, 4u))
                          .word != NONE) << slot;
    }
    return slots & (links.leaf_slots | links.node_slots_and_ranks);
}

// Returns the index of the node's AABB, or NONE if nothing under it was given.
uint finish_node(const uint index, const Links links)
{
    Aabb aabbs[COPPICE_WIDTH] =
        Aabb[](EMPTY_AABB, EMPTY_AABB, EMPTY_AABB, EMPTY_AABB, EMPTY_AABB, EMPTY_AABB, EMPTY_AABB, EMPTY_AABB);
    uint kept = NONE;
    // Most nodes may have none, and lavapipe 22 allows a subgroup only so many iterations.
    for (uint slots = given_slots(index, links); slots != 0u; slots &= slots - 1u) {
        const uint slot = findLSB(slots);
        if (has_slot(links.leaf_slots, slot))
            kept = given_index(load_source(build.destination, leaf_block(links, slot)));
        else
            kept = PENDING_NODE(index).aabb_indices[slot];
        CoherentBoundsAt at = COHERENT_BOUNDS(kept);
        aabbs[slot] = to_aabb(Bounds(at.low.xyz, at.high.xyz));
    }
    CoppiceNodeAt node = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_node_aabbs(node, quantise(aabbs), links.leaf_slots);
    const Bounds whole = to_bounds(union_of(aabbs));
    node.links = pack_links(links);
    if (kept != NONE) {
        COHERENT_BOUNDS(kept).low = uvec4(whole.low, 0u);
        COHERENT_BOUNDS(kept).high = uvec4(whole.high, 0u);
    }
    return kept;
}

// By a whole subgroup. Each lane starts at the nodes of its tiles that have only leaves, and takes one step an
// iteration.
void refit_bottom_up(const TileSequence tiles)
{
    uint next = first_item(tiles), index = NONE;
    while (subgroupAny(next < bvh.node_count || index != NONE)) {
        const bool starts = index == NONE && next < bvh.node_count;
        if (starts) {
            index = next;
            next = next_item(tiles, next);
        }
        const Links links = load_links(index != NONE ? index : 0u);
        if (starts && !has_only_leaves(links))
            index = NONE;

        const uint parent = (index != NONE && index != 0u) ? links.parent >> 3 : NONE;
        if (index != NONE) {
            const uint aabb = finish_node(index, links);
            if (parent != NONE)
                PENDING_NODE(parent).aabb_indices[links.parent & 7u] = aabb;
        }
        memoryBarrierBuffer();
        index = NONE;
        if (parent != NONE && atomicAdd(PENDING_NODE(parent).arrivals, 1u) + 1u ==
                                  bitCount(load_links(parent).node_slots_and_ranks & 0xffu))
            index = parent;
        memoryBarrierBuffer();
    }
}

#endif
