// Making the binary tree's internal nodes. Every builder does it through these functions.
#ifndef BINARY_NODE_GLSL
#define BINARY_NODE_GLSL

#include "build/collapse_plan.glsl"
#include "build/scratch.glsl"

// A subtree that is still to be merged. Each holds one free index, which for a leaf is its sorted position, and a merge
// uses one of the two for the new internal node. So nothing is allocated, and internal nodes lie in Morton order.
struct Cluster {
    uint node_id;
    uint free_index;
    Aabb aabb;
    CollapsePlan plan;
};

// From a node id and a free index.
Cluster load_cluster(const uvec2 entry)
{
    Cluster cluster = Cluster(entry.x, entry.y, load_aabb(entry.x), LEAF_PLAN);
    if (cluster.node_id >= INTERNAL_NODE_BIT) {
        const uvec4 words = PLAN(cluster.node_id);
        cluster.plan = CollapsePlan(words.xyz, words.w);
    }
    return cluster;
}

Cluster merge(const Cluster first, const Cluster second)
{
    Cluster merged = Cluster(INTERNAL_NODE_BIT | second.free_index, first.free_index,
                             aabb_union(first.aabb, second.aabb), LEAF_PLAN);
    if ((build.flags & BUILD_LOW_MEMORY) != 0u)
        merged.plan = plan_by_count(first.plan, second.plan);
    else
        merged.plan = plan_by_area(first.plan, second.plan, half_area(merged.aabb));

    store_aabb(merged.node_id, merged.aabb, uvec2(first.node_id, second.node_id));
    PLAN(merged.node_id) = uvec4(merged.plan.savings, merged.plan.splits);
    // A plan by count has one split, meant for one budget.
    const uint width = width_of(merged.plan);
    const uint slots_of_both = (build.flags & BUILD_LOW_MEMORY) != 0u ? 0x1111111u * width : shared_slots(width);
    if (first.node_id >= INTERNAL_NODE_BIT)
        LINK(first.node_id) = uvec2(merged.node_id, merged.plan.splits);
    if (second.node_id >= INTERNAL_NODE_BIT)
        LINK(second.node_id) = uvec2(merged.node_id, slots_of_both - merged.plan.splits);
    return merged;
}

void mark_root(const Cluster cluster)
{
    LINK(cluster.node_id) = uvec2(NONE, 0u);
}

#endif
