// Two builders that take the radix tree as it is. Over the keys it is the linear BVH (Karras 2012). Over the
// sorted positions alone it is the ostensibly-implicit tree (Chitalu, Dubach and Komura 2020): a perfect tree
// less its empty right side, whose shape follows from the count and whose depth is logarithmic.
#ifndef JOIN_GLSL
#define JOIN_GLSL

#include "build/branch.glsl"
#include "build/radix_tree.glsl"

// By a whole subgroup, each lane starting from a sorted position. A subtree waits for its sibling in CLUSTER,
// at the first position of its range.
void join_upwards(const uint position, const uint leaf_count, const bool by_keys)
{
    Span range = Span(position, position + 1u);
    bool climbing = position < leaf_count && leaf_count > 1u;
    Cluster own = load_cluster(leaf_entry(climbing ? position : 0u));
    while (subgroupAny(climbing)) {
        const uint begin = range.begin;
        uint split = 0u;
        if (climbing)
            climbing = meet_sibling(range, split, leaf_count, by_keys);
        memoryBarrierBuffer();

        if (climbing) {
            const bool is_first = begin == range.begin;
            const Span other = is_first ? Span(split, range.end) : Span(range.begin, split);
            const Cluster sibling = load_cluster(other.end - other.begin > 1u ? CLUSTER(other.begin) : leaf_entry(other.begin));
            own = merge(is_first ? own : sibling, is_first ? sibling : own);
            CLUSTER(range.begin) = uvec2(own.name, own.token);
            climbing = range.end - range.begin < leaf_count;
            if (!climbing)
                mark_root(own);
        }
        memoryBarrierBuffer();
    }
}

void join_leaves(const Span span, const uint leaf_count, const bool by_keys)
{
    for (uint first = span.begin + THREAD - LANE; first < span.end && leaf_count > 1u; first += GROUP_SIZE)
        join_upwards(first + LANE, leaf_count, by_keys);
}

#endif
