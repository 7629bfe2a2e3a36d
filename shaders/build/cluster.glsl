// H-PLOC (Benthin, Meister, Barczak, Mehalwal, Tsakok and Kensler 2024). Threads climb the radix tree.
// Whenever a range outgrows half a subgroup, the subgroup merges its clusters, nearest neighbours first, until
// they fit again.
#ifndef CLUSTER_GLSL
#define CLUSTER_GLSL

#include "build/branch.glsl"
#include "build/radix_tree.glsl"

#define KEPT_CLUSTERS (SUBGROUP_SIZE / 2u)
#define SEARCH_RADIUS (SUBGROUP_SIZE > 8u ? 8u : SUBGROUP_SIZE - 1u)

Cluster shuffle(const Cluster cluster, const uint lane)
{
    return Cluster(subgroupShuffle(cluster.name, lane), subgroupShuffle(cluster.token, lane),
                   Box(subgroupShuffle(cluster.box.low, lane), subgroupShuffle(cluster.box.high, lane)),
                   Plan(subgroupShuffle(cluster.plan.savings, lane), subgroupShuffle(cluster.plan.splits, lane)));
}

// The lane with which this one makes the smallest box. Both lanes of a pair rate it alike, ties included,
// so some pair always chooses each other.
uint nearest_neighbour(const Box box, const uint count)
{
    uint best = NONE;
    [[unroll]] for (uint gap = 1u; gap <= SEARCH_RADIUS; gap++) {
        const uint above = (LANE + gap) & (SUBGROUP_SIZE - 1u), below = (LANE - gap) & (SUBGROUP_SIZE - 1u);
        const Box other = Box(subgroupShuffle(box.low, above), subgroupShuffle(box.high, above));
        const uint cost = ((floatBitsToUint(area(unite(box, other))) << 1) & ~0x7fu) | (gap << 2) | ((LANE & 1u) << 1);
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
    const uint through = subgroupBallotInclusiveBitCount(lanes), wanted = min(LANE, count - 1u);
    uint lane = 0u;
    [[unroll]] for (uint step = SUBGROUP_SIZE / 2u; step > 0u; step /= 2u)
        lane += subgroupShuffle(through, lane + step - 1u) <= wanted ? step : 0u;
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

// Nearest neighbours leave the largest leaves to the last, in branches that overlap all the others. Opened
// instances have many such leaves, so near the root their tree follows the cuts of the keys instead.
const uint FIRST_CUTS = 0xff000000u;

uint clusters_to_keep(const Climb climb, const uint leaf_count)
{
    uint kept = (climb.climbing && !at_root(climb, leaf_count)) ? KEPT_CLUSTERS : 1u;
    if (kept > 1u && build.role == ROLE_OPENED) {
        const uint cut = joins_upwards(climb.range, leaf_count, true) ? climb.range.end : climb.range.begin;
        kept = (key_distance(cut, true).y & FIRST_CUTS) != 0u ? 1u : kept;
    }
    return kept;
}

// By a whole subgroup.
void merge_range(const uint begin, const uint split, const uint end, const uint kept, const bool is_root)
{
    uint count;
    Cluster cluster = load_clusters(begin, split, end, count);
    while (count > kept) {
        const uint nearest = nearest_neighbour(cluster.box, count);
        const bool mutual = subgroupShuffle(nearest, nearest) == LANE;
        const uint lanes = pack_lanes(LANE | ((mutual ? nearest : LANE) << 8), LANE < count && !(mutual && nearest < LANE), count);
        const Cluster second = shuffle(cluster, lanes >> 8);
        cluster = shuffle(cluster, lanes & 0xffu);
        if (LANE < count && second.name != cluster.name)
            cluster = merge(cluster, second);
    }

    if (is_root && LANE == 0u)
        mark_root(cluster);
    else if (!is_root && LANE < KEPT_CLUSTERS)
        CLUSTER(begin + LANE) = uvec2(LANE < count ? cluster.name : NONE, cluster.token);
}

void cluster_leaves(const Span positions, const uint leaf_count)
{
    Climb climb = start_climb(positions, leaf_count);
    while (climb_on(climb, KEPT_CLUSTERS, leaf_count, true)) {
        const uint kept = clusters_to_keep(climb, leaf_count);
        bool waiting = climb.climbing;
        do {
            const uint lane = subgroupBallotFindLSB(subgroupBallot(waiting));
            const uvec4 task = subgroupShuffle(uvec4(climb.range.begin, climb.split, climb.range.end, kept), lane);
            merge_range(task.x, task.y, task.z, task.w, task.z - task.x == leaf_count);
            waiting = waiting && LANE != lane;
        } while (subgroupAny(waiting));
        memoryBarrierBuffer();
        subgroupBarrier();
    }
}

#endif
