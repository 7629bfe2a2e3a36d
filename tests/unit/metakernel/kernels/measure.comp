// Reports how it was dispatched.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(push_constant) uniform Arguments { Tally tally; };

void main()
{
    if (gl_LocalInvocationIndex != 0 || atomicAdd(tally.groups, 1) != 0)
        return;
    for (int i = 0; i < 3; i++)
        tally.size[i] = gl_NumWorkGroups[i];
    tally.group_size = gl_WorkGroupSize.x;
    tally.subgroup_size = SUBGROUP_SIZE;
}
