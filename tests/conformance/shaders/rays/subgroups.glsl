#version 460
// Logs what holds in any subgroup, however the invocations are packed.
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "common.glsl"

void put_subgroup(uint value)
{
    put(gl_SubgroupInvocationID < gl_SubgroupSize);
    put(subgroupBallotBitExtract(subgroupBallot(true), gl_SubgroupInvocationID));
    put(subgroupBroadcastFirst(value));
}

#ifdef SUBGROUPS_RGEN
layout(location = 0) callableDataEXT uint data;

void main()
{
    data = argument();
    executeCallableEXT(argument(), 0);
    put_subgroup(calls[launch_index()].mask);
}
#endif

// Invocations of different shaders are never active together.
#if defined(FIRST_RCALL) || defined(SECOND_RCALL)
layout(location = 0) callableDataInEXT uint data;

void main()
{
#ifdef FIRST_RCALL
    put_subgroup(data);
#else
    put_subgroup(10 * data);
#endif
}
#endif
