// Each box walks on from its own leaf, so of two boxes only the earlier meets the other. Large boxes hang
// near the root and a node's leaves come last, so it is mostly the smaller that does the work. An oversized
// box neither walks nor is met: every box tests it directly.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "broadphase/census.glsl"
#include "broadphase/search.glsl"

layout(push_constant) uniform Arguments {
    uvec2 tree;
    CountAt count;
    uvec2 pairs;
    uint capacity;
    uint share;
    uvec2 scratch;
};

Body own;
Box own_box; // cut off as the builder's boxes are
uint oversized_class;

uvec2 pair_with(const Body other)
{
    return uvec2(min(own.index, other.index), max(own.index, other.index));
}

// Brings the box onto the node's grid, and compares it with two children at a time: each has sixteen bits of
// a word, of which bit 8 is set if the comparison holds.
uint slots_met(const CoppiceNode node)
{
    const vec3 per_step = uintBitsToFloat((254u << 23) - floatBitsToUint(coppice_node_scale(node)));
    const vec3 low = ceil(clamp((own_box.low - node.origin) * per_step - QUANTISATION_SLACK, 0.0, 256.0));
    const vec3 high = floor(clamp((own_box.high - node.origin) * per_step + QUANTISATION_SLACK, -1.0, 255.0));
    const uvec3 from_low = uvec3(256.0 - low) * 0x10001u, to_high = uvec3(256.0 + high) * 0x10001u;

    uint met = 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        const uint side = i / 2u, odd = i % 2u;
        const uvec3 lows = (uvec3(node.low_x[side], node.low_y[side], node.low_z[side]) >> (8u * odd)) & 0xff00ffu;
        const uvec3 highs = (uvec3(node.high_x[side], node.high_y[side], node.high_z[side]) >> (8u * odd)) & 0xff00ffu;
        const uvec3 holds = (to_high - lows) & (from_low + highs);
        met |= (holds.x & holds.y & holds.z & 0x1000100u) >> (8u - 4u * side - odd);
    }
    return met | (met >> 14);
}

bool test_leaf(const CoppiceLeaf leaf, out uvec2 pair)
{
    const Body other = body_of(leaf);
    pair = pair_with(other);
    return overlap(own, other) && is_active(other) && size_class(leaf) < oversized_class;
}

#include "broadphase/walk.glsl"

void main()
{
    const CoppiceHeader header = CoppiceHeaderAt(tree).header;
    const uint oversized_count = Census(scratch).oversized_count;
    oversized_class = Census(scratch).oversized_class;

    const uint begin = group_index() * share, end = min(begin + share, header.leaf_count);
    for (uint first = begin + THREAD - LANE; first < end; first += GROUP_SIZE) {
        const uint index = min(first + LANE, end - 1u);
        const CoppiceLeaf leaf = coppice_load_leaf(tree, header.first_leaf_block + index);
        own = body_of(leaf);
        own_box = tame(box_of(leaf));
        const bool searches = index == first + LANE && is_active(own), ordinary = size_class(leaf) < oversized_class;

        Visit start = from_leaf(HOME(scratch, index));
        if (!searches || !ordinary)
            start.node = NONE;
        walk(start);

        for (uint i = 0u; i < oversized_count; i++) {
            const Body other = Census(scratch).oversized[i];
            append_pair(searches && overlap(own, other) && (ordinary || own.index < other.index), pair_with(other));
        }
    }
    finish_list(share);
}
