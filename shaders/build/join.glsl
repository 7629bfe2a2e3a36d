// Two builders that take the radix tree as it is. Over the keys it is the linear BVH (Karras 2012). Over the
// sorted positions alone it is the ostensibly-implicit tree (Chitalu, Dubach and Komura 2020): a perfect tree
// less its empty right side, whose shape follows from the count and whose depth is logarithmic.
#ifndef JOIN_GLSL
#define JOIN_GLSL

#include "build/branch.glsl"
#include "build/radix_tree.glsl"

// A subtree waits for its sibling in CLUSTER, at the first position of its range.
Cluster load_side(const uint begin, const uint end)
{
    return load_cluster(end - begin > 1u ? CLUSTER(begin) : leaf_entry(begin));
}

void join_leaves(const Span positions, const uint leaf_count, const bool by_keys)
{
    Climb climb = start_climb(positions, leaf_count);
    while (climb_on(climb, 1u, leaf_count, by_keys)) {
        if (climb.climbing) {
            const Cluster both = merge(load_side(climb.range.begin, climb.split), load_side(climb.split, climb.range.end));
            CLUSTER(climb.range.begin) = uvec2(both.name, both.token);
            if (at_root(climb, leaf_count))
                mark_root(both);
        }
        memoryBarrierBuffer();
    }
}

#endif
