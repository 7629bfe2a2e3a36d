// Going bottom-up through the radix tree over the sorted keys, without building it first (Apetrei 2014): a range of
// keys joins whichever neighbour is nearer, and of the two that reach a split the later goes on.
#ifndef RADIX_TREE_GLSL
#define RADIX_TREE_GLSL

#include "build/scratch.glsl"

// The bits of a key's x that hold its leaf. Set this first.
uint leaf_bits;

// The node id and free index of the leaf at a sorted position.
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

bool joins_right(const Span range, const uint leaf_count, const bool by_keys)
{
    if (range.begin == 0u || range.end == leaf_count)
        return range.begin == 0u;
    const uvec2 below = key_distance(range.begin, by_keys), above = key_distance(range.end, by_keys);
    return above.y != below.y ? above.y < below.y : above.x < below.x;
}

// A lane's position in the radix tree.
struct RadixCursor {
    Span pending; // the positions from which no lane of the subgroup has started yet
    Span range;
    uint split; // where the range's two sides met
    bool is_active;
    // Where the range will meet its sibling, and the far end of that if it has arrived. Each is NONE unless known.
    uint next_split;
    uint sibling_end;
};

// Shares a workgroup's positions out among its subgroups.
RadixCursor init_cursor(const Span positions, const uint leaf_count)
{
    const Span pending = leaf_count > 1u ? part_of(positions, gl_SubgroupID, SUBGROUP_COUNT) : Span(0u, 0u);
    return RadixCursor(pending, Span(0u, 0u), 0u, false, NONE, NONE);
}

bool at_root(const RadixCursor cursor, const uint leaf_count)
{
    return cursor.range.end - cursor.range.begin == leaf_count;
}

// The slowest way to the root finds its siblings waiting. To know that before the merge spares it a wait for the
// answer, and a fence to publish what it stores.
void look_ahead(inout RadixCursor cursor)
{
    cursor.sibling_end = atomicOr(SIBLING_END(cursor.next_split), 0u);
}

// If the sibling came first, the range becomes their parent's. If not, the lane drops out.
void move_to_parent(inout RadixCursor cursor, const uint leaf_count, const bool by_keys)
{
    const Span range = cursor.range;
    cursor.split = cursor.next_split;
    if (cursor.split == NONE)
        cursor.split = joins_right(range, leaf_count, by_keys) ? range.end : range.begin;
    const bool right = cursor.split == range.end;
    uint far_end = cursor.sibling_end;
    if (far_end == NONE)
        far_end = atomicExchange(SIBLING_END(cursor.split), right ? range.begin : range.end);
    cursor.range = right ? Span(range.begin, far_end) : Span(far_end, range.end);
    cursor.is_active = far_end != NONE;
    cursor.next_split = cursor.sibling_end = NONE;
}

// Lanes that have dropped out start again from pending positions, which keeps a CPU's vectors full.
void refill_idle_lanes(inout RadixCursor cursor)
{
    const uvec4 idle = subgroupBallot(!cursor.is_active);
    const uint position = cursor.pending.begin + subgroupBallotExclusiveBitCount(idle);
    cursor.pending.begin += subgroupBallotBitCount(idle);
    if (!cursor.is_active && position < cursor.pending.end) {
        cursor.range = Span(position, position + 1u);
        cursor.is_active = true;
    }
}

// By a whole subgroup. Takes each lane up to its next range that is the root or has more than `max_skipped_size`
// leaves. Returns whether any lane is still active; after acquire_subtree, it can read what its range's sides stored.
bool advance_cursor(inout RadixCursor cursor, const uint max_skipped_size, const uint leaf_count, const bool by_keys)
{
    cursor.is_active = cursor.is_active && !at_root(cursor, leaf_count);
    bool arrived = false;
    refill_idle_lanes(cursor);
    while (subgroupAny(cursor.is_active && !arrived)) {
        if (cursor.is_active && !arrived) {
            move_to_parent(cursor, leaf_count, by_keys);
            arrived = cursor.is_active &&
                      (cursor.range.end - cursor.range.begin > max_skipped_size || at_root(cursor, leaf_count));
        }
        refill_idle_lanes(cursor);
    }
    return subgroupAny(arrived);
}

#endif
