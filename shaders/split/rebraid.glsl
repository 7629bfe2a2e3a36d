// Rebraiding (Benthin, Woop, Wald and Afra 2017). Where instances overlap, the largest are opened: the children
// of a BLAS's node take its place among the TLAS's leaves, so that the TLAS can separate them.
#ifndef REBRAID_GLSL
#define REBRAID_GLSL

#include "build/leaf.glsl"
#include "split/priority_histogram.glsl"

layout(constant_id = 3) const uint ROUNDS = REBRAID_ROUNDS;
// The sampled leaves by which overlap is estimated. Untuned.
const uint PROBES = 64u;
const uint OVERLAP_UNIT = 16u; // the fixed-point scale of that estimate

layout(push_constant) uniform Arguments {
    uvec2 builds;
    uint round;
};

uint child_entry(const CoppiceNode node, const uint slot)
{
    const uint first = ((node.node_slots_and_ranks >> slot) & 1u) != 0u ? node.first_node
                                                                        : (COPPICE_ENTRY_LEAF | node.first_leaf_block);
    return first + coppice_rank(node.node_slots_and_ranks, slot);
}

bool is_node(const uint entry)
{
    return entry < COPPICE_ENTRY_LEAF;
}

// For an entry of the other kind these give 0, which is safe to load: lavapipe also loads in branches not taken.
uint node_of(const uint entry)
{
    return is_node(entry) ? entry : 0u;
}

uint block_of(const uint entry)
{
    return is_node(entry) ? 0u : entry - COPPICE_ENTRY_LEAF;
}

uint probe_count(const uint leaf_count)
{
    return min(leaf_count, PROBES);
}

#endif
