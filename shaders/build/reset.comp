// Clears what the later steps add to: a workgroup for each pass of the sort, and there are no more priority histograms
// than passes.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#include "sort/partition.glsl"
#include "split/priority_histogram.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (group_index() == 0u)
        reset_totals();
    if (group_index() < REBRAID_ROUNDS && build.max_extra_leaves != 0u)
        reset_histogram(group_index());
    const uint remaining = group_index() + 1u;
    for (uint i = THREAD; i < band_count() * SORT_DIGITS; i += GROUP_SIZE)
        DIGIT_COUNT(band_row(remaining, 0u), i) = 0u;
}
