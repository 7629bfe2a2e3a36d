// What every kernel starts with. The device decides the sizes of workgroup and subgroup, so a workgroup
// is given a fixed tile of items and loops over it; on a GPU the loop has one iteration or two.
//
// A subgroup is guaranteed to reconverge only where an if or a loop ends, so no function returns early in some
// lanes just before a subgroup operation. A loop over a workgroup's threads with a bound that Mesa can see is marked
// [[dont_unroll]]: where a workgroup is narrow, unrolling it makes a kernel several times slower to compile.
#ifndef KERNEL_GLSL
#define KERNEL_GLSL

#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

#include "lib/address.glsl"

// These defaults, and the values that kernels give instead, are untuned.
#ifndef PREFERRED_GROUP_SIZE
#define PREFERRED_GROUP_SIZE 128
#endif
#ifndef TILE_SIZE
#define TILE_SIZE PREFERRED_GROUP_SIZE
#endif

// A kernel whose invocations read what others wrote in the same dispatch defines this as `coherent`.
#ifndef COHERENT
#define COHERENT
#endif

layout(local_size_x = PREFERRED_GROUP_SIZE, local_size_x_id = 0) in;
layout(constant_id = 1) const uint SUBGROUP_SIZE = 32u;
layout(constant_id = 2) const uint TILE = TILE_SIZE;

#define GROUP_SIZE gl_WorkGroupSize.x
#define SUBGROUP_COUNT (GROUP_SIZE / SUBGROUP_SIZE)
#define LANE gl_SubgroupInvocationID
#define THREAD (gl_SubgroupID * SUBGROUP_SIZE + LANE)

const uint NONE = ~0u;

// A dispatch wider than 65,535 groups is folded into z.
uint group_index()
{
    return gl_WorkGroupID.x + gl_WorkGroupID.z * gl_NumWorkGroups.x;
}

// The items from `begin` up to `end`, which a workgroup shares out among its threads.
struct Span {
    uint begin;
    uint end;
};

Span tile_of(const uint count)
{
    const uint begin = group_index() * TILE;
    return Span(begin, min(begin + TILE, count));
}

// In a kernel that does several steps in one workgroup, this replaces the barrier between dispatches.
void workgroup_barrier()
{
    groupMemoryBarrier();
    barrier();
}

uint ceil_div(const uint a, const uint b)
{
    return (a + b - 1u) / b;
}

uint part_size(const uint items, const uint count)
{
    return ceil_div(items, count * SUBGROUP_SIZE) * SUBGROUP_SIZE;
}

// Part `index` of `count`, in whole subgroups.
Span part_of(const Span whole, const uint index, const uint count)
{
    const uint size = part_size(whole.end - whole.begin, count);
    const uint begin = min(whole.begin + index * size, whole.end);
    return Span(begin, min(begin + size, whole.end));
}

#endif
