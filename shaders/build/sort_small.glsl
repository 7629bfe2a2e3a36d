// Orders the leaves of a small build in one workgroup: it finds the regions, makes the keys and sorts them.
#ifndef BUILD_SORT_SMALL_GLSL
#define BUILD_SORT_SMALL_GLSL

#include "build/find_regions.glsl"
#include "build/morton.glsl"
#include "sort/small.glsl"

// While it is sorted, a key is one word that ends in its leaf.
const uint SMALL_LEAF_BITS = SMALL_BUILD - 1u;
#define WIDENED_KEY(i) uvec2(small_keys[i] & SMALL_LEAF_BITS, small_keys[i] & ~SMALL_LEAF_BITS)

// The keys then stay where they were sorted.
#ifdef TREE_IN_ONE_WORKGROUP
#define KEY(i) WIDENED_KEY((i) % TILE)
#endif

void sort_small(const uint leaf_count)
{
    find_regions();
    workgroup_barrier();
    [[dont_unroll]] for (uint leaf = THREAD; leaf < leaf_count; leaf += GROUP_SIZE)
        small_keys[leaf] = (morton_key(centre(load_aabb(leaf)), 3u).y & ~SMALL_LEAF_BITS) | leaf;
    sort_small_keys(leaf_count);
    [[dont_unroll]] for (uint i = THREAD; i < leaf_count; i += GROUP_SIZE) {
#ifndef TREE_IN_ONE_WORKGROUP
        KEY(i) = WIDENED_KEY(i);
#endif
        SIBLING_END(i) = NONE;
    }
}

#endif
