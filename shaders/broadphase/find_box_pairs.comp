// Each AABB traverses onwards from its own leaf, so of two AABBs only the earlier finds the other. Large AABBs lie
// near the root and a node's leaves come last, so it is mostly the smaller that does the work. An oversized
// AABB neither searches nor is found: every AABB tests it directly.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "broadphase/scratch.glsl"
#include "broadphase/search.glsl"

layout(push_constant) uniform Arguments {
    uvec2 bvh;
    CountAt count;
    uvec2 pairs;
    uint capacity;
    uint searches_per_group;
    uvec2 scratch;
};

Body own;
Aabb own_aabb; // clamped as the builder's AABBs are
uint oversized_class;

uvec2 pair_with(const Body other)
{
    return uvec2(min(own.index, other.index), max(own.index, other.index));
}

// Brings the AABB onto the node's grid, and compares it with two children at a time: each has sixteen bits of
// a word, of which bit 8 is set if the comparison holds.
uint hit_slots(const CoppiceNode node)
{
    const vec3 per_step = uintBitsToFloat((254u << 23) - floatBitsToUint(coppice_node_scale(node)));
    const vec3 low = ceil(clamp((own_aabb.low - node.origin) * per_step - QUANTISATION_SLACK, 0.0, 256.0));
    const vec3 high = floor(clamp((own_aabb.high - node.origin) * per_step + QUANTISATION_SLACK, -1.0, 255.0));
    const uvec3 from_low = uvec3(256.0 - low) * 0x10001u, to_high = uvec3(256.0 + high) * 0x10001u;

    uint hits = 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        const uint side = i / 2u, odd = i % 2u;
        const uvec3 lows = (uvec3(node.low_x[side], node.low_y[side], node.low_z[side]) >> (8u * odd)) & 0xff00ffu;
        const uvec3 highs = (uvec3(node.high_x[side], node.high_y[side], node.high_z[side]) >> (8u * odd)) & 0xff00ffu;
        const uvec3 holds = (to_high - lows) & (from_low + highs);
        hits |= (holds.x & holds.y & holds.z & 0x1000100u) >> (8u - 4u * side - odd);
    }
    return hits | (hits >> 14);
}

bool test_leaf(const CoppiceLeaf leaf, out uvec2 pair)
{
    const Body other = body_of(leaf);
    pair = pair_with(other);
    return overlap(own, other) && is_active(other) && size_class(leaf) < oversized_class;
}

#include "broadphase/traverse.glsl"

void main()
{
    const CoppiceHeader header = CoppiceHeaderAt(bvh).header;
    const uint oversized_count = SizeHistogram(scratch).oversized_count;
    oversized_class = SizeHistogram(scratch).oversized_class;

    const uint begin = group_index() * searches_per_group, end = min(begin + searches_per_group, header.leaf_count);
    for (uint first = begin + THREAD - LANE; first < end; first += GROUP_SIZE) {
        const uint index = min(first + LANE, end - 1u);
        const CoppiceLeaf leaf = coppice_load_leaf(bvh, header.first_leaf_block + index);
        own = body_of(leaf);
        own_aabb = sanitize_aabb(aabb_of(leaf));
        const bool searches = index == first + LANE && is_active(own), ordinary = size_class(leaf) < oversized_class;

        Visit start = from_leaf(LEAF_PARENT(scratch, index));
        if (!searches || !ordinary)
            start.node = NONE;
        traverse(start);

        for (uint i = 0u; i < oversized_count; i++) {
            const Body other = SizeHistogram(scratch).oversized[i];
            append_pair(searches && overlap(own, other) && (ordinary || own.index < other.index), pair_with(other));
        }
    }
    finish_list(searches_per_group);
}
