// Orders the leaves of a small build in one workgroup: it finds the regions, makes the keys and sorts them.
#version 460
#extension GL_GOOGLE_include_directive : require

#define COHERENT coherent
#include "build/find_regions.glsl"
#include "build/morton.glsl"
#include "sort/small.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

// While it is sorted, a key is one word that ends in its leaf.
const uint LEAF_BITS = SMALL_BUILD - 1u;

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    find_regions();
    finish_step();
    const uint leaf_count = TOTALS.leaf_count;
    [[dont_unroll]] for (uint leaf = THREAD; leaf < leaf_count; leaf += GROUP_SIZE)
        small_keys[leaf] = (morton_key(centre(load_box(leaf)), 4u).y & ~LEAF_BITS) | leaf;
    sort_small_keys(leaf_count);
    [[dont_unroll]] for (uint i = THREAD; i < leaf_count; i += GROUP_SIZE) {
        KEY(i) = uvec2(small_keys[i] & LEAF_BITS, small_keys[i] & ~LEAF_BITS);
        MEETING(i) = NONE;
    }
}
