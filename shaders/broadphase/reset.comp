// Zeroes what the other kernels add to.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "broadphase/scratch.glsl"
#include "broadphase/search.glsl"

layout(push_constant) uniform Arguments { SizeHistogram scratch; CountAt count; };

void main()
{
    [[dont_unroll]] for (uint i = THREAD; i < SIZE_CLASSES; i += GROUP_SIZE)
        scratch.class_counts[i] = 0u;
    if (THREAD == 0u)
        scratch.oversized_count = count.low = count.high = 0u;
}
