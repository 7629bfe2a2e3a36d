// The subgroup operations of work stealing. Lanes help each other in runs of 32, so that a set of them is one word.
// Without work stealing, each lane is on its own.
#ifndef COPPICE_LANES_GLSL
#define COPPICE_LANES_GLSL

#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#include "ray_pipeline/linkage.glsl"

uint this_lane()
{
    if (steals_work == 0u)
        return 0u;
    return max_subgroup_size <= 32u ? gl_SubgroupInvocationID : gl_SubgroupInvocationID % 32u;
}

// It is the same in all of the subgroup, so a branch on it keeps the lanes together.
bool any_lane(const bool condition)
{
    if (steals_work == 0u)
        return condition;
    if (max_subgroup_size <= 32u)
        return subgroupBallot(condition).x != 0u;
    return subgroupAny(condition);
}

uint lanes_where(const bool condition)
{
    if (steals_work == 0u)
        return uint(condition);
    const uvec4 ballot = subgroupBallot(condition);
    return max_subgroup_size <= 32u ? ballot.x : ballot[gl_SubgroupInvocationID / 32u];
}

// As any_lane, for a condition that is the same in each run of lanes.
bool any_run(const bool condition)
{
    if (max_subgroup_size <= 32u)
        return condition;
    return subgroupAny(condition);
}

uint from_lane(const uint value, const uint lane)
{
    if (steals_work == 0u)
        return value;
    return subgroupShuffle(value, max_subgroup_size <= 32u ? lane : (gl_SubgroupInvocationID & ~31u) | lane);
}

float from_lane(const float value, const uint lane)
{
    return uintBitsToFloat(from_lane(floatBitsToUint(value), lane));
}

uvec2 from_lane(const uvec2 value, const uint lane)
{
    return uvec2(from_lane(value.x, lane), from_lane(value.y, lane));
}

vec2 from_lane(const vec2 value, const uint lane)
{
    return uintBitsToFloat(from_lane(floatBitsToUint(value), lane));
}

vec3 from_lane(const vec3 value, const uint lane)
{
    return vec3(from_lane(value.xy, lane), from_lane(value.z, lane));
}

bool has_this_lane(const uint lanes)
{
    return ((lanes >> this_lane()) & 1u) != 0u;
}

// A lane's number, or a distance between lanes, wrapped around the run.
uint within_run(const uint number)
{
    return number & (min(max_subgroup_size, 32u) - 1u);
}

// Each lane gets the bit of the one that is so far above it. Bits beyond a shorter run mean nothing.
uint rotate_down(const uint lanes, const uint offset)
{
    return (lanes >> offset) | (lanes << within_run(-offset));
}

#endif
