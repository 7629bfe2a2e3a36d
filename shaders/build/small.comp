// A whole build in one workgroup: the steps of a large build, with barriers in place of dispatches.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#define COHERENT coherent
#include "build/cluster.glsl"
#include "build/collapse.glsl"
#include "build/find_leaves.glsl"
#include "build/find_regions.glsl"
#include "build/join.glsl"
#include "build/morton.glsl"
#include "build/write_leaves.glsl"
#include "build/write_nodes.glsl"
#include "sort/small.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

const uint SMALL_LEAF_BITS = SMALL_BUILD - 1u;

void sort_leaves(const uint leaf_count)
{
    for (uint leaf = THREAD; leaf < leaf_count; leaf += GROUP_SIZE)
        small_keys[leaf] = morton_key(centre(load_box(leaf)), 4u).y & ~SMALL_LEAF_BITS | leaf;
    sort_small_keys(leaf_count);
    for (uint i = THREAD; i < leaf_count; i += GROUP_SIZE) {
        KEY(i) = uvec2(small_keys[i] & SMALL_LEAF_BITS, small_keys[i] & ~SMALL_LEAF_BITS);
        MEETING(i) = NONE;
    }
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (THREAD == 0u)
        reset_totals();
    finish_step();
    for (uint first = 0u; first < build.primitive_count; first += TILE) {
        find_leaves(Span(first, min(first + TILE, build.primitive_count)));
        finish_step();
    }
    const uint leaf_count = TOTALS.leaf_count;

    find_regions();
    finish_step();
    sort_leaves(leaf_count);
    finish_step();
    leaf_bits = SMALL_LEAF_BITS;
    if (build.builder == BUILDER_HPLOC)
        cluster_leaves(Span(0u, leaf_count), leaf_count);
    else
        join_leaves(Span(0u, leaf_count), leaf_count, build.builder == BUILDER_LINEAR);
    finish_step();
    collapse_branches(Span(0u, max(leaf_count, 1u)), leaf_count);
    finish_step();
    const CoppiceHeader header = header_from(TOTALS);
    write_nodes(Span(0u, header.node_count), header);
    finish_step();
    write_leaves(Span(0u, item_count()), header);
}
