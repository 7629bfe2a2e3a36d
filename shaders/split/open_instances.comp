// Opens the leaves of the largest bins for which there is room. In the last of them, first come is first served.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "split/rebraid.glsl"

// Opening pays once a leaf lies, on average, within this many other instances. The first round must also make up
// for a deeper top level. If there is room to open only a few, it must repay a second large tree with those.
uint overlap_needed(const uint leaf_count)
{
    return round > 0u ? 2u : (leaf_count > build.spare_leaves ? 8u : 3u);
}

// By a whole subgroup. Returns the first bin that the budget does not cover, and leaves what remains for it.
uint last_bin(inout uint budget)
{
    uint bins = 0u, spent = 0u, sum = 0u;
    [[dont_unroll]] for (uint first = 0u; first < TALLY_BINS; first += SUBGROUP_SIZE) {
        const uint through = sum + subgroupInclusiveAdd(TALLY(round).bins[first + LANE]);
        bins += subgroupBallotBitCount(subgroupBallot(through <= budget));
        spent = max(spent, subgroupMax(through <= budget ? through : 0u));
        sum = subgroupShuffle(through, SUBGROUP_SIZE - 1u);
    }
    budget -= spent;
    return bins;
}

void open(const uint leaf, const bool rationed, const uint ration)
{
    uvec2 source;
    load_box(leaf, source);
    const CoppiceInstance instance = load_instance(GEOMETRY(0u), source.x);
    const CoppiceNode node = coppice_load_node(instance.structure, source.y);
    uint slots = occupied_slots(node);
    const uint gained = bitCount(slots) - 1;
    if (rationed && atomicAdd(TALLY(round).spent, gained) + gained > ration)
        return;

    // The last child stays where the leaf was.
    for (uint place = atomicAdd(TOTALS.leaf_count, gained); slots != 0u; place++) {
        const uint slot = findLSB(slots), entry = child_entry(node, slot);
        slots &= slots - 1u;
        const Box box = is_node(entry) ? instanced_node_box(instance, node_of(entry)) : tame(instanced_child_box(instance, node, slot));
        store_box(slots != 0u ? place : leaf, box, uvec2(source.x, entry));
    }
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (build.role != ROLE_OPENED)
        return;
    const uint leaf_count = TALLY(round).leaf_count;
    const Span tile = tile_of(leaf_count);
    if (tile.begin >= tile.end || TALLY(round).evidence[0] < overlap_needed(leaf_count) * OVERLAP_UNIT * probe_count(leaf_count))
        return;

    uint budget = build.primitive_count + build.spare_leaves - leaf_count;
    const uint last = last_bin(budget);
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        if (BIN(leaf) <= last)
            open(leaf, BIN(leaf) == last, budget);
    }
}
