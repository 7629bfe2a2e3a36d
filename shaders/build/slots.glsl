// Gives a node's children their slots, which decide the order in which rays visit them.
#ifndef SLOTS_GLSL
#define SLOTS_GLSL

#include "build/outputs.glsl"
#include "lib/node.glsl"

// A node writes its children's parent words, so its own links are stored around that word.
layout(buffer_reference, buffer_reference_align = 16) buffer OutputNodeAt {
    uvec4 frame;
    uvec2 firsts;
    uint node_slots_and_ranks;
    uint parent;
    uvec4 planes[3];
};
#define OUTPUT_NODE(index) OutputNodeAt(coppice_node_address(build.destination, index))

// Swaps children between slots while that moves them towards the corners that their slots stand for. The two rounds are
// untuned.
void sort_into_octants(inout vec3 offsets[COPPICE_WIDTH], inout uint order[COPPICE_WIDTH])
{
    [[dont_unroll]] for (uint round = 0u; round < 2u; round++) {
        [[unroll]] for (uint axes = COPPICE_WIDTH - 1u; axes > 0u; axes--) {
            [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++) {
                const uint j = i ^ axes;
                if (j < i)
                    continue;
                const vec3 a = offsets[i], b = offsets[j];
                const uvec2 pair = uvec2(order[i], order[j]);
                float gain = 0.0;
                [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
                    if (((axes >> axis) & 1u) != 0u)
                        gain += ((j >> axis) & 1u) != 0u ? a[axis] - b[axis] : b[axis] - a[axis];
                }
                const bool swap = gain > 0.0;
                offsets[i] = swap ? b : a;
                offsets[j] = swap ? a : b;
                order[i] = swap ? pair.y : pair.x;
                order[j] = swap ? pair.x : pair.y;
            }
        }
    }
}

// Puts the bytes of child order[slot] in each slot.
uvec3[2] reorder(const uvec3 bytes[2], const uint order[COPPICE_WIDTH])
{
    uvec3 moved[2] = uvec3[](uvec3(0u), uvec3(0u));
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uvec3 words = order[slot] < 4u ? bytes[0] : bytes[1];
        moved[slot / 4u] |= ((words >> ((order[slot] % 4u) * 8u)) & 0xffu) << ((slot % 4u) * 8u);
    }
    return moved;
}

// Stores all of a node that depends on its slots. Its children are numbered as in OutputChildren, and each goes towards
// the corner that its offset points at.
void store_in_slots(const uint index, const OutputChildren children, NodeAabbs aabbs, vec3 offsets[COPPICE_WIDTH])
{
    uint order[COPPICE_WIDTH] = uint[](0u, 1u, 2u, 3u, 4u, 5u, 6u, 7u);
    sort_into_octants(offsets, order);
    aabbs.low = reorder(aabbs.low, order);
    aabbs.high = reorder(aabbs.high, order);

    uint leaf_slots = 0u, node_slots_and_ranks = 0u;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uint child = order[slot];
        const bool is_node = child < children.node_count, is_leaf = !is_node && child < children.width;
        const uint rank = is_node ? child : (is_leaf ? child - children.node_count : 0u);
        leaf_slots |= uint(is_leaf) << slot;
        node_slots_and_ranks |= (uint(is_node) << slot) | (rank << (8u + 3u * slot));
        if (is_node)
            OUTPUT_NODE(children.first_node + child).parent = (index << 3) | slot;
    }

    OutputNodeAt node = OUTPUT_NODE(index);
    node.frame = pack_frame(floatBitsToUint(aabbs.origin), aabbs.exponent, leaf_slots);
    node.node_slots_and_ranks = node_slots_and_ranks;
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        node.planes[axis] = pack_planes(aabbs, axis);
}

#endif
