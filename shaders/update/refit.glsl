// An update keeps the tree and renews its leaves and boxes. It reads the source and writes the destination,
// which may be the same. Exact boxes pass through scratch, so that quantisation never adds up.
#ifndef REFIT_GLSL
#define REFIT_GLSL

#include "build/leaf.glsl"
#include "build/scratch.glsl"
#include "build/write_table.glsl"

// How many of a node's child nodes are done.
layout(buffer_reference, buffer_reference_align = 4) COHERENT buffer ArrivalsAt { uint arrivals; };
#define ARRIVALS(node) ArrivalsAt(coppice_element(build.meetings, node, 4u)).arrivals

Source source_of(const CoppiceLeaf leaf)
{
    if (build.geometry_type == COPPICE_INSTANCES)
        return Source(0u, coppice_as_instance(leaf).index_and_mask & 0xffffffu, 0u);
    return Source(leaf.geometry, leaf.first_primitive, leaf.flags & PAIRING_FLAGS);
}

void refit_leaves(const Span span)
{
    const CoppiceHeader header = CoppiceHeaderAt(build.source).header;
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE) {
        if (i < header.leaf_count) {
            const uint block = header.first_leaf_block + i;
            store_box(i, store_leaf(block, source_of(coppice_load_leaf(build.source, block))), uvec2(0u));
        }
        if (i < header.node_count)
            ARRIVALS(i) = 0u;
        if (i == 0u && build.source != build.destination)
            CoppiceHeaderAt(build.destination).header = header;
        write_table_item(header, i);
    }
}

void refit_node(const uint index, const CoppiceNode node, const uint first_leaf_block)
{
    Box boxes[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        // An empty slot has rank 0, and loads a box only so that no load waits behind a branch.
        const bool is_node = (node.node_slots_and_ranks >> slot & 1u) != 0u, is_leaf = (node.leaf_slots_and_scales >> slot & 1u) != 0u;
        const uint first = is_node ? BRANCH | node.first_node : is_leaf ? node.first_leaf_block - first_leaf_block : 0u;
        boxes[slot] = load_box(first + coppice_rank(node.node_slots_and_ranks, slot));
        if (!is_node && !is_leaf)
            boxes[slot] = EMPTY_BOX;
    }
    CoppiceNodeAt at = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_box(BRANCH | index, store_node_boxes(at, boxes, node.leaf_slots_and_scales & 0xffu), uvec2(0u));
    if (build.source != build.destination)
        at.links = uvec4(node.first_node, node.first_leaf_block, node.node_slots_and_ranks, node.parent);
}

uint child_node_count(const CoppiceNode node)
{
    return bitCount(node.node_slots_and_ranks & 0xffu);
}

// Threads start at the nodes that have only leaves, and the last to reach a parent goes on.
void refit_nodes(const Span span)
{
    const uint first_leaf_block = CoppiceHeaderAt(build.source).header.first_leaf_block;
    for (uint first = span.begin + THREAD - LANE; first < span.end; first += GROUP_SIZE) {
        uint index = min(first + LANE, span.end - 1u);
        CoppiceNode node = coppice_load_node(build.source, index);
        bool climbing = index == first + LANE && child_node_count(node) == 0u;
        while (subgroupAny(climbing)) {
            if (climbing) {
                refit_node(index, node, first_leaf_block);
                climbing = index != 0u;
                index = climbing ? node.parent >> 3 : 0u;
                node = coppice_load_node(build.source, index);
            }
            memoryBarrierBuffer();
            if (climbing)
                climbing = atomicAdd(ARRIVALS(index), 1u) + 1u == child_node_count(node);
            memoryBarrierBuffer();
        }
    }
}

#endif
