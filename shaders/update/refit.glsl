// An update keeps the tree and renews its leaves and boxes. It reads the source and writes the destination,
// which may be the same. Exact boxes pass through scratch, so that quantisation never adds up.
#ifndef REFIT_GLSL
#define REFIT_GLSL

#include "build/leaf.glsl"
#include "build/scratch.glsl"
#include "build/write_table.glsl"

// A box as ordered integers, with the high corner complemented: uniting is then a minimum of each word.
struct Bounds {
    uvec3 low;
    uvec3 high;
};

layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer BoundsAt { uvec4 low; uvec4 high; };
#define BOUNDS(array, index) BoundsAt(coppice_element(array, index, 32u))

const Bounds NO_BOUNDS = Bounds(uvec3(NONE), uvec3(NONE));

Bounds load_bounds(BoundsAt at)
{
    const uvec4 low = at.low, high = at.high;
    return Bounds(low.xyz, high.xyz);
}

void store_bounds(BoundsAt at, const Bounds bounds)
{
    at.low = uvec4(bounds.low, 0u);
    at.high = uvec4(bounds.high, 0u);
}

// Whether they grew.
bool widen(BoundsAt at, const Bounds by)
{
    const uvec3 low = uvec3(atomicMin(at.low.x, by.low.x), atomicMin(at.low.y, by.low.y), atomicMin(at.low.z, by.low.z));
    const uvec3 high = uvec3(atomicMin(at.high.x, by.high.x), atomicMin(at.high.y, by.high.y), atomicMin(at.high.z, by.high.z));
    return any(lessThan(by.low, low)) || any(lessThan(by.high, high));
}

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
            const Box box = store_leaf(block, source_of(coppice_load_leaf(build.source, block)));
            store_bounds(BOUNDS(build.leaf_boxes, i), Bounds(to_ordered(box.low), ~to_ordered(box.high)));
        }
        if (i < header.node_count)
            store_bounds(BOUNDS(build.branches, i), NO_BOUNDS);
        if (i == 0u && build.source != build.destination)
            store_header(header);
        write_table_item(header, i);
    }
}

// Each node hands the bounds of its own leaves up the tree, for as long as they widen something. Whoever stops
// has been beaten on every side by others, who go on. Unlike a climb that waits for siblings, this needs no fence.
void spread_bounds(const Span span)
{
    const uint first_leaf_block = CoppiceHeaderAt(build.source).header.first_leaf_block;
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE) {
        const CoppiceNode node = coppice_load_node(build.source, i);
        const uint leaf_count = bitCount(node.leaf_slots_and_scales & 0xffu);
        if (leaf_count == 0u)
            continue;

        Bounds bounds = NO_BOUNDS;
        [[unroll]] for (uint rank = 0u; rank < COPPICE_WIDTH; rank++) {
            const Bounds leaf = load_bounds(BOUNDS(build.leaf_boxes, node.first_leaf_block - first_leaf_block + min(rank, leaf_count - 1u)));
            bounds = Bounds(min(bounds.low, leaf.low), min(bounds.high, leaf.high));
        }

        uint index = i;
        if ((node.node_slots_and_ranks & 0xffu) == 0u && i != 0u) {
            store_bounds(BOUNDS(build.branches, i), bounds);
            index = node.parent >> 3;
        }
        for (bool grew = true; grew;) {
            const uint parent = coppice_load_node(build.source, index).parent;
            grew = widen(BOUNDS(build.branches, index), bounds) && index != 0u;
            index = parent >> 3;
        }
    }
}

void refit_node(const uint index, const uint first_leaf_block)
{
    const CoppiceNode node = coppice_load_node(build.source, index);
    Box boxes[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        // An empty slot has rank 0, and loads a box only so that no load waits behind a branch.
        const bool is_node = (node.node_slots_and_ranks >> slot & 1u) != 0u, is_leaf = (node.leaf_slots_and_scales >> slot & 1u) != 0u;
        const uint first = is_node ? node.first_node : is_leaf ? node.first_leaf_block - first_leaf_block : 0u;
        const Bounds bounds = load_bounds(BOUNDS(is_node ? build.branches : build.leaf_boxes, first + coppice_rank(node.node_slots_and_ranks, slot)));
        boxes[slot] = is_node || is_leaf ? Box(from_ordered(bounds.low), from_ordered(~bounds.high)) : EMPTY_BOX;
    }
    CoppiceNodeAt at = CoppiceNodeAt(coppice_node_address(build.destination, index));
    store_node_boxes(at, boxes, node.leaf_slots_and_scales & 0xffu);
    at.links = uvec4(node.first_node, node.first_leaf_block, node.node_slots_and_ranks, node.parent);
}

void refit_nodes(const Span span)
{
    const uint first_leaf_block = CoppiceHeaderAt(build.source).header.first_leaf_block;
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE)
        refit_node(i, first_leaf_block);
}

#endif
