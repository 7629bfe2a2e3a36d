// Climbing the radix tree over the sorted keys without building it first (Apetrei 2014): a range of keys joins
// whichever neighbour is nearer, and of the two that reach a split the later goes on.
#ifndef RADIX_TREE_GLSL
#define RADIX_TREE_GLSL

#include "build/scratch.glsl"

// The bits of a key's x that hold its leaf. Set this first.
uint leaf_bits;

// The name and token of the leaf at a sorted position.
uvec2 leaf_entry(const uint position)
{
    return uvec2(KEY(position).x & leaf_bits, position);
}

// How far apart the keys before and at `position` are. Equal keys are told apart by their positions.
uvec2 key_distance(const uint position, const bool by_keys)
{
    const uvec2 difference = by_keys ? KEY(position - 1u) ^ KEY(position) : uvec2(0u);
    return uvec2(difference.x & ~leaf_bits | position - 1u ^ position, difference.y);
}

bool joins_upwards(const Span range, const uint leaf_count, const bool by_keys)
{
    if (range.begin == 0u || range.end == leaf_count)
        return range.begin == 0u;
    const uvec2 below = key_distance(range.begin, by_keys), above = key_distance(range.end, by_keys);
    return above.y != below.y ? above.y < below.y : above.x < below.x;
}

// Whether the sibling came first. If so, the range becomes their parent's.
bool meet_sibling(inout Span range, out uint split, const uint leaf_count, const bool by_keys)
{
    const bool upwards = joins_upwards(range, leaf_count, by_keys);
    split = upwards ? range.end : range.begin;
    const uint far_end = atomicExchange(MEETING(split), upwards ? range.begin : range.end);
    range = upwards ? Span(range.begin, far_end) : Span(far_end, range.end);
    return far_end != NONE;
}

#endif
