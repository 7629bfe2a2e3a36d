// Sorts, clusters and collapses a build of one tile. Its time would otherwise go on waiting between dispatches.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#define TREE_IN_ONE_WORKGROUP
#define COHERENT coherent
#include "build/sort_small.glsl" // first, for its keys
#include "build/cluster.glsl"
#include "build/collapse.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint leaf_count = TOTALS.leaf_count;
    sort_small(leaf_count);
    workgroup_barrier();
    leaf_bits = SMALL_LEAF_BITS;
    cluster_leaves(Span(0u, leaf_count), leaf_count);
    workgroup_barrier();
    collapse_nodes(Span(0u, max(leaf_count, 1u)), leaf_count);
}
