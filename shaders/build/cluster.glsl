// H-PLOC (Benthin, Meister, Barczak, Mehalwal, Tsakok and Kensler 2024). Threads go up the radix tree from its leaves.
// Whenever a range outgrows half a subgroup, the subgroup merges its clusters, nearest neighbours first, until
// they fit again.
#ifndef CLUSTER_GLSL
#define CLUSTER_GLSL

#include "build/binary_node.glsl"
#include "build/radix_tree.glsl"

#define KEPT_CLUSTERS (SUBGROUP_SIZE / 2u)
// How many clusters on each side are candidates for the nearest neighbour. Untuned.
#define SEARCH_RADIUS (SUBGROUP_SIZE > 8u ? 8u : SUBGROUP_SIZE - 1u)

Cluster shuffle(const Cluster cluster, const uint lane)
{
    return Cluster(
        subgroupShuffle(cluster.node_id, lane), subgroupShuffle(cluster.free_index, lane),
        Aabb(subgroupShuffle(cluster.aabb.low, lane), subgroupShuffle(cluster.aabb.high, lane)),
        CollapsePlan(subgroupShuffle(cluster.plan.savings, lane), subgroupShuffle(cluster.plan.splits, lane)));
}

// The lane with which this one makes the smallest AABB. Both lanes of a pair rate it alike, ties included,
// so some pair always chooses each other.
uint nearest_neighbour(const Aabb aabb, const uint count)
{
    uint best = NONE;
    [[unroll]] for (uint gap = 1u; gap <= SEARCH_RADIUS; gap++) {
        const uint above = (LANE + gap) & (SUBGROUP_SIZE - 1u), below = (LANE - gap) & (SUBGROUP_SIZE - 1u);
        const Aabb other = Aabb(subgroupShuffle(aabb.low, above), subgroupShuffle(aabb.high, above));
        // The area's high bits; then the gap and the lower lane's parity, which break ties; then a bit for the
        // direction.
        const uint cost =
            ((floatBitsToUint(half_area(aabb_union(aabb, other))) << 1) & ~0x7fu) | (gap << 2) | ((LANE & 1u) << 1);
        const uint rating = LANE + gap < count ? cost : NONE;
        best = min(best, min(rating | 1u, subgroupShuffle(rating, below)));
    }
    const uint gap = (best >> 2) & 0x1fu;
    return ((best & 1u) != 0u ? LANE + gap : LANE - gap) & (SUBGROUP_SIZE - 1u);
}

// Moves the marked lanes' words down to the first lanes.
uint pack_lanes(const uint word, const bool marked, out uint count)
{
    const uvec4 lanes = subgroupBallot(marked);
    count = subgroupBallotBitCount(lanes);
    const uint prefix_sum = subgroupBallotInclusiveBitCount(lanes), wanted = min(LANE, count - 1u);
    uint lane = 0u;
    [[unroll]] for (uint step = SUBGROUP_SIZE / 2u; step > 0u; step /= 2u)
        lane += subgroupShuffle(prefix_sum, lane + step - 1u) <= wanted ? step : 0u;
    return subgroupShuffle(word, lane);
}

// Half of the lanes take the clusters of each side. A short side has never been merged: it is its leaves.
Cluster load_clusters(const uint begin, const uint split, const uint end, out uint count)
{
    const Span side = LANE < KEPT_CLUSTERS ? Span(begin, split) : Span(split, end);
    const uint position = side.begin + LANE % KEPT_CLUSTERS;
    uvec2 entry = uvec2(NONE);
    if (side.end - side.begin > KEPT_CLUSTERS)
        entry = CLUSTER(position);
    else if (position < side.end)
        entry = leaf_entry(position);
    entry = subgroupShuffle(entry, pack_lanes(LANE, entry.x != NONE, count));
    return load_cluster(entry);
}

// Nearest neighbours leave the largest leaves to the last, in nodes that overlap all the others. Opened
// instances have many such leaves, so near the root their TLAS is split by these bits of the keys instead. How many
// bits is untuned.
const uint TOP_DOWN_KEY_BITS = 0xff000000u;

// Smaller ranges are so many that the work of looking ahead outweighs the wait, of which a CPU has none. Untuned.
const uint MIN_SIZE_TO_LOOK_AHEAD = 128u;

// By a whole subgroup.
void merge_range(const uint begin, const uint split, const uint end, const uint kept, const bool is_root)
{
    uint count;
    Cluster cluster = load_clusters(begin, split, end, count);
    while (count > kept) {
        const uint nearest = nearest_neighbour(cluster.aabb, count);
        const bool mutual = subgroupShuffle(nearest, nearest) == LANE;
        const uint lanes =
            pack_lanes(LANE | ((mutual ? nearest : LANE) << 8), LANE < count && !(mutual && nearest < LANE), count);
        const Cluster second = shuffle(cluster, lanes >> 8);
        cluster = shuffle(cluster, lanes & 0xffu);
        if (LANE < count && second.node_id != cluster.node_id)
            cluster = merge(cluster, second);
    }

    if (is_root && LANE == 0u)
        mark_root(cluster);
    else if (!is_root && LANE < KEPT_CLUSTERS)
        CLUSTER(begin + LANE) = uvec2(LANE < count ? cluster.node_id : NONE, cluster.free_index);
}

void cluster_leaves(const Span positions, const uint leaf_count)
{
    RadixCursor cursor = init_cursor(positions, leaf_count);
    while (advance_cursor(cursor, KEPT_CLUSTERS, leaf_count, true)) {
        const bool goes_on = cursor.is_active && !at_root(cursor, leaf_count);
        const bool looks_ahead =
            !SERIAL_MEMORY && goes_on && cursor.range.end - cursor.range.begin >= MIN_SIZE_TO_LOOK_AHEAD;
        uint kept = goes_on ? KEPT_CLUSTERS : 1u;
        if (looks_ahead || (goes_on && build.role == ROLE_REBRAIDED)) {
            cursor.next_split = joins_right(cursor.range, leaf_count, true) ? cursor.range.end : cursor.range.begin;
            if (build.role == ROLE_REBRAIDED && (key_distance(cursor.next_split, true).y & TOP_DOWN_KEY_BITS) != 0u)
                kept = 1u;
        }
        acquire_subtree();
        if (looks_ahead)
            look_ahead(cursor);

        bool waiting = cursor.is_active;
        do {
            const uint lane = subgroupBallotFindLSB(subgroupBallot(waiting));
            const uvec4 task = subgroupShuffle(uvec4(cursor.range.begin, cursor.split, cursor.range.end, kept), lane);
            merge_range(task.x, task.y, task.z, task.w, task.z - task.x == leaf_count);
            waiting = waiting && LANE != lane;
        } while (subgroupAny(waiting));
        if (subgroupAny(goes_on && cursor.sibling_end == NONE))
            release_subtree();
        subgroupBarrier();
    }
}

#endif
