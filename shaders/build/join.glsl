// Two builders that take the radix tree as it is. Over the keys it is the linear BVH (LBVH; Karras 2012). Over the
// sorted positions alone it is the ostensibly-implicit tree (Chitalu, Dubach and Komura 2020): a perfect tree
// less its empty right side, whose shape follows from the count and whose depth is logarithmic.
#ifndef JOIN_GLSL
#define JOIN_GLSL

#include "build/binary_node.glsl"
#include "build/radix_tree.glsl"

// A subtree waits for its sibling in CLUSTER, at the first position of its range.
Cluster load_side(const uint begin, const uint end)
{
    return load_cluster(end - begin > 1u ? CLUSTER(begin) : leaf_entry(begin));
}

void join_leaves(const Span positions, const uint leaf_count, const bool by_keys)
{
    RadixCursor cursor = init_cursor(positions, leaf_count);
    while (advance_cursor(cursor, 1u, leaf_count, by_keys)) {
        acquire_subtree();
        if (cursor.is_active) {
            const Cluster merged =
                merge(load_side(cursor.range.begin, cursor.split), load_side(cursor.split, cursor.range.end));
            CLUSTER(cursor.range.begin) = uvec2(merged.node_id, merged.free_index);
            if (at_root(cursor, leaf_count))
                mark_root(merged);
        }
        release_subtree();
    }
}

#endif
