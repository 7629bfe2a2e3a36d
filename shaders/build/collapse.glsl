// Carries out the plans: finds the binary tree's internal nodes that become wide nodes, and gives their children output
// indices.
//
// Budgets are handed down from the root, yet no node waits for its parent. Each walks up instead, keeping
// the set of its ancestor's budgets under which it would be a wide node, until the answer no longer depends on it.
#ifndef COLLAPSE_GLSL
#define COLLAPSE_GLSL

#include "build/collapse_plan.glsl"
#include "build/outputs.glsl"

bool becomes_node(uvec2 link)
{
    const uint ALL_BUDGETS = (1u << COPPICE_WIDTH) - 2u;
    uint budgets = 1u << 1;
    while (link.x != NONE && budgets != 0u && budgets != ALL_BUDGETS) {
        const uvec2 next = LINK(link.x);
        uint parent_budgets = 0u;
        [[unroll]] for (uint budget = 1u; budget < COPPICE_WIDTH; budget++)
            parent_budgets |= ((budgets >> nibble_for(link.y, budget)) & 1u) << budget;
        budgets = parent_budgets;
        link = next;
    }
    return (budgets & (1u << 1)) != 0u;
}

// Expands internal nodes until each has a budget of one, and returns the width. A subtree waits in its first slot.
uint gather_children(const uint node_id, inout uint children[COPPICE_WIDTH])
{
    const uint width = PLAN(node_id).w >> 28;
    children[0] = node_id;
    uint starts = 1u | (~0u << width);
    for (uint opened = 1u; opened < width; opened++) {
        const uint slot = findLSB(~starts) - 1, budget = findLSB(starts >> (slot + 1u)) + 1;
        // Constant indices keep the array in registers.
        uint expanded_id = node_id;
        [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
            expanded_id = i == slot ? children[i] : expanded_id;
        const uint first_budget = nibble_for(PLAN(expanded_id).w, opened == 1u ? 1u : budget);
        const uvec2 pair = uvec2(AABB(expanded_id).low.w, AABB(expanded_id).high.w);
        [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
            children[i] = i == slot ? pair.x : (i == slot + first_budget ? pair.y : children[i]);
        starts |= 1u << (slot + first_budget);
    }
    return width;
}

// By a whole subgroup. No merge makes internal node 0, so it stands for a root that holds all the leaves.
void collapse_node(const uint index, const uint leaf_count)
{
    const uint node_id = INTERNAL_NODE_BIT | index;
    uint children[COPPICE_WIDTH] = uint[](0u, 1u, 2u, 3u, 4u, 5u, 6u, 7u), width = leaf_count;
    bool is_node = index == 0u && leaf_count <= COPPICE_WIDTH, is_root = is_node;
    if (index > 0u && index < leaf_count && leaf_count > COPPICE_WIDTH) {
        const uvec2 link = LINK(node_id);
        is_root = link.x == NONE;
        is_node = becomes_node(link);
        if (is_node)
            width = gather_children(node_id, children);
    }

    uint nodes = 0u;
    [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
        nodes += children[i] >> 31;
    const uint counts = is_node ? nodes | ((width - nodes) << 16) : 0u, prefix_sum = subgroupInclusiveAdd(counts);
    // All subgroups queue here, where a GPU serves two lanes together.
    const uint sums = subgroupShuffle(prefix_sum, SUBGROUP_SIZE - 1u);
    uint first = 0u;
    if (LANE < 2u && sums != 0u)
        first = atomicAdd(TOTALS.output_counts[LANE], (sums >> (16u * LANE)) & 0xffffu);
    uvec2 output_indices = uvec2(subgroupShuffle(first, 0u), subgroupShuffle(first, 1u)) +
                           uvec2((prefix_sum - counts) & 0xffffu, (prefix_sum - counts) >> 16);
    if (is_node) {
        store_output_children(node_id, OutputChildren(output_indices.x, output_indices.y, nodes, width));
        if (is_root)
            OUTPUT_ID(false, 0u) = node_id;
        [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++) {
            const bool is_leaf = children[i] < INTERNAL_NODE_BIT;
            if (i < width)
                OUTPUT_ID(is_leaf, is_leaf ? output_indices.y : output_indices.x) = children[i];
            output_indices += uvec2(!is_leaf, is_leaf);
        }
    }
}

void collapse_nodes(const Span span, const uint leaf_count)
{
    for (uint first = span.begin + THREAD - LANE; first < span.end; first += GROUP_SIZE)
        collapse_node(first + LANE, leaf_count);
}

#endif
