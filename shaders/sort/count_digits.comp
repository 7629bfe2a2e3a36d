// The first half of a pass of the sort.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#include "sort/histogram.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
    uint remaining;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (group_index() >= build.partition_count)
        return;

    const Span span = own_partition();
    clear_histogram();
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE)
        atomicAdd(histogram[digit_of(PASS_KEY(remaining, i), remaining)], 1u);
    publish_histogram(remaining);
}
