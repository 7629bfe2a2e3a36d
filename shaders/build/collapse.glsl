// Carries out the plans: finds the branches that become wide nodes, and gives their children places.
//
// Budgets are handed down from the root, yet no branch waits for its parent. Each walks up instead, keeping
// the set of its ancestor's budgets under which it would be a node, until the answer no longer depends on it.
#ifndef COLLAPSE_GLSL
#define COLLAPSE_GLSL

#include "build/plan.glsl"
#include "build/scratch.glsl"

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

// Opens branches until each has a budget of one, and returns the width. A subtree waits in its first slot.
uint gather_children(const uint name, inout uint children[COPPICE_WIDTH])
{
    const uint width = PLAN(name).w >> 28;
    children[0] = name;
    uint starts = 1u | (~0u << width);
    for (uint opened = 1u; opened < width; opened++) {
        const uint slot = findLSB(~starts) - 1, budget = findLSB(starts >> (slot + 1u)) + 1;
        // Constant indices keep the array in registers.
        uint branch = name;
        [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
            branch = i == slot ? children[i] : branch;
        const uint share = nibble_for(PLAN(branch).w, opened == 1u ? 1u : budget);
        const uvec2 pair = uvec2(BOX(branch).low.w, BOX(branch).high.w);
        [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
            children[i] = i == slot ? pair.x : (i == slot + share ? pair.y : children[i]);
        starts |= 1u << (slot + share);
    }
    return width;
}

// By a whole subgroup. No merge makes branch 0, so it stands for the root over a single leaf or none.
void collapse_branch(const uint index, const uint leaf_count)
{
    const uint name = BRANCH | index;
    uint children[COPPICE_WIDTH] = uint[](0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u), width = leaf_count;
    bool is_node = index == 0u && leaf_count <= 1u, is_root = is_node;
    if (index > 0u && index < leaf_count) {
        const uvec2 link = LINK(name);
        is_root = link.x == NONE;
        is_node = becomes_node(link);
        if (is_node)
            width = gather_children(name, children);
    }

    uint nodes = 0u;
    [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
        nodes += children[i] >> 31;
    const uint counts = is_node ? nodes | ((width - nodes) << 16) : 0u, through = subgroupInclusiveAdd(counts);
    uvec2 places = uvec2(0u);
    if (LANE == SUBGROUP_SIZE - 1u && through != 0u)
        places = uvec2(atomicAdd(TOTALS.node_count, through & 0xffffu), atomicAdd(TOTALS.placed_leaves, through >> 16));
    places = subgroupShuffle(places, SUBGROUP_SIZE - 1u) + uvec2((through - counts) & 0xffffu, (through - counts) >> 16);
    if (is_node) {
        PLAN(name) = uvec4(places, nodes, width);
        if (is_root)
            NODE_PLACE(0u) = name;
        [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++) {
            const bool is_leaf = children[i] < BRANCH;
            if (i < width)
                PLACE(is_leaf, is_leaf ? places.y : places.x) = children[i];
            places += uvec2(!is_leaf, is_leaf);
        }
    }
}

void collapse_branches(const Span span, const uint leaf_count)
{
    for (uint first = span.begin + THREAD - LANE; first < span.end; first += GROUP_SIZE)
        collapse_branch(first + LANE, leaf_count);
}

#endif
