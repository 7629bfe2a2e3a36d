// Opens the leaves of the largest bins for which there is room. In the last of them, an atomic counter decides which.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "split/rebraid.glsl"

// Of each leaf that this workgroup opens: its source, its index, and that of its first new leaf. Often they are few, so
// each of their children gets a thread.
shared uvec4 opened[TILE];
shared uint opened_count;

// Opening pays once a leaf lies, on average, within this many other instances. The first round must also make up
// for a deeper TLAS. If there is room to open only a few, those must repay building a second large TLAS.
// Opening rotated instances at moderate overlap made tracing slower; the first round's values are untuned. A later
// round still gains a fifth at an overlap of 2, and nothing at 1, so there the estimate's noise does no harm.
uint overlap_needed(const uint leaf_count)
{
    return round > 0u ? 1u : (leaf_count > build.max_extra_leaves ? 6u : 3u);
}

// By a whole subgroup. Returns the first bin that the budget does not cover, and leaves what remains for it.
uint last_bin(inout uint budget)
{
    uint bins = 0u, leaves_used = 0u, sum = 0u;
    [[dont_unroll]] for (uint first = 0u; first < PRIORITY_BINS; first += SUBGROUP_SIZE) {
        const uint prefix_sum = sum + subgroupInclusiveAdd(PRIORITY_HISTOGRAM(round).bins[first + LANE]);
        bins += subgroupBallotBitCount(subgroupBallot(prefix_sum <= budget));
        leaves_used = max(leaves_used, subgroupMax(prefix_sum <= budget ? prefix_sum : 0u));
        sum = subgroupShuffle(prefix_sum, SUBGROUP_SIZE - 1u);
    }
    budget -= leaves_used;
    return bins;
}

// Finds room for the children of a leaf's node, and lists it.
void open_leaf(const uint leaf, const bool is_limited, const uint limit)
{
    uvec2 source;
    load_aabb(leaf, source);
    const CoppiceNode node = coppice_load_node(load_instance(GEOMETRY(0u), source.x).structure, source.y);
    const uint gained = bitCount(occupied_slots(node)) - 1;
    if (!is_limited || atomicAdd(PRIORITY_HISTOGRAM(round).leaves_used, gained) + gained <= limit)
        opened[atomicAdd(opened_count, 1u)] = uvec4(source, leaf, atomicAdd(TOTALS.leaf_count, gained));
}

// The last child goes where the leaf was.
void store_child(const uvec4 parent, const uint slot)
{
    const CoppiceInstance instance = load_instance(GEOMETRY(0u), parent.x);
    const CoppiceNode node = coppice_load_node(instance.structure, parent.y);
    const uint slots = occupied_slots(node), from_here = slots >> slot;
    if ((from_here & 1u) == 0u)
        return;
    const uint entry = child_entry(node, slot);
    const Aabb aabb = is_node(entry) ? world_node_aabb(instance, node_of(entry))
                                     : sanitize_aabb(world_child_aabb(instance, node, slot));
    store_aabb(from_here > 1u ? parent.w + bitCount(slots) - bitCount(from_here) : parent.z, aabb,
               uvec2(parent.x, entry));
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (build.role != ROLE_REBRAIDED)
        return;
    const uint leaf_count = PRIORITY_HISTOGRAM(round).leaf_count;
    const Span tile = tile_of(leaf_count);
    if (tile.begin >= tile.end ||
        PRIORITY_HISTOGRAM(round).gain_estimates[0] <
            overlap_needed(leaf_count) * OVERLAP_UNIT * probe_count(leaf_count))
        return;

    if (THREAD == 0u)
        opened_count = 0u;
    barrier();
    uint budget = build.primitive_count + build.max_extra_leaves - leaf_count;
    const uint last = last_bin(budget);
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        if (BIN(leaf) <= last)
            open_leaf(leaf, BIN(leaf) == last, budget);
    }
    workgroup_barrier();
    for (uint i = THREAD; i < opened_count * COPPICE_WIDTH; i += GROUP_SIZE)
        store_child(opened[i / COPPICE_WIDTH], i % COPPICE_WIDTH);
}
