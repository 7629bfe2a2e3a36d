// Gives each leaf its key, and counts the digits for the first pass of the sort.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#include "build/morton.glsl"
#include "sort/histogram.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
    uint passes;
    uint scatter_counts; // whether the later passes' counts are added to, and so need clearing
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (group_index() >= build.partition_count)
        return;

    const Span span = own_partition();
    [[dont_unroll]] for (uint i = THREAD; i < scatter_counts * (passes - 1u) * SORT_DIGITS; i += GROUP_SIZE)
        DIGIT_COUNT(partition_row(1u + i / SORT_DIGITS, group_index()), i % SORT_DIGITS) = 0u;
    clear_histogram();
    for (uint leaf = span.begin + THREAD; leaf < span.end; leaf += GROUP_SIZE) {
        uvec2 key = morton_key(centre(load_aabb(leaf)), passes);
        key.x = (key.x & ~leaf_bits_for(passes)) | leaf;
        PASS_KEY(passes, leaf) = key;
        SIBLING_END(leaf) = NONE;
        atomicAdd(histogram[digit_of(key, passes)], 1u);
    }
    publish_histogram(passes);
}
