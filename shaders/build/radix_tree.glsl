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
    return uvec2((difference.x & ~leaf_bits) | ((position - 1u) ^ position), difference.y);
}

bool joins_upwards(const Span range, const uint leaf_count, const bool by_keys)
{
    if (range.begin == 0u || range.end == leaf_count)
        return range.begin == 0u;
    const uvec2 below = key_distance(range.begin, by_keys), above = key_distance(range.end, by_keys);
    return above.y != below.y ? above.y < below.y : above.x < below.x;
}

struct Climb {
    Span fresh; // the positions from which no lane of the subgroup has started yet
    Span range;
    uint split; // where the range's two sides met
    bool climbing;
};

// Shares a workgroup's positions out among its subgroups.
Climb start_climb(const Span positions, const uint leaf_count)
{
    const Span fresh = leaf_count > 1u ? part_of(positions, gl_SubgroupID, SUBGROUP_COUNT) : Span(0u, 0u);
    return Climb(fresh, Span(0u, 0u), 0u, false);
}

bool at_root(const Climb climb, const uint leaf_count)
{
    return climb.range.end - climb.range.begin == leaf_count;
}

// If the sibling came first, the range becomes their parent's. If not, the lane drops out.
void meet_sibling(inout Climb climb, const uint leaf_count, const bool by_keys)
{
    const Span range = climb.range;
    const bool upwards = joins_upwards(range, leaf_count, by_keys);
    climb.split = upwards ? range.end : range.begin;
    const uint far_end = atomicExchange(MEETING(climb.split), upwards ? range.begin : range.end);
    climb.range = upwards ? Span(range.begin, far_end) : Span(far_end, range.end);
    climb.climbing = far_end != NONE;
}

// Lanes that have dropped out start again from fresh positions, which keeps a CPU's vectors full.
void take_fresh_positions(inout Climb climb)
{
    const uvec4 idle = subgroupBallot(!climb.climbing);
    const uint position = climb.fresh.begin + subgroupBallotExclusiveBitCount(idle);
    climb.fresh.begin += subgroupBallotBitCount(idle);
    if (!climb.climbing && position < climb.fresh.end) {
        climb.range = Span(position, position + 1u);
        climb.climbing = true;
    }
}

// By a whole subgroup. Takes each lane up to its next range that is the root or has more than `trivial` leaves.
// Returns whether any lane is still climbing; what the sides of its range stored can then be read.
bool climb_on(inout Climb climb, const uint trivial, const uint leaf_count, const bool by_keys)
{
    climb.climbing = climb.climbing && !at_root(climb, leaf_count);
    bool arrived = false;
    take_fresh_positions(climb);
    while (subgroupAny(climb.climbing && !arrived)) {
        if (climb.climbing && !arrived) {
            meet_sibling(climb, leaf_count, by_keys);
            arrived = climb.climbing && (climb.range.end - climb.range.begin > trivial || at_root(climb, leaf_count));
        }
        take_fresh_positions(climb);
    }
    if (!subgroupAny(arrived))
        return false;
    memoryBarrierBuffer();
    return true;
}

#endif
