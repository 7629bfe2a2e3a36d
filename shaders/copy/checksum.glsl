// Sums a checksum over the workgroups of a dispatch, for a later dispatch to read.
#ifndef CHECKSUM_GLSL
#define CHECKSUM_GLSL

#include "shared/checksum.h"
#include "lib/kernel.glsl"

layout(buffer_reference, buffer_reference_align = 4) buffer SumAt { uint value; };

shared uint subgroup_sums[SUBGROUP_COUNT];

// All threads call this. An atomic for each subgroup would queue at the one address.
void add_to_sum(SumAt sum, const uint terms)
{
    const uint own = subgroupAdd(terms);
    if (LANE == 0u)
        subgroup_sums[gl_SubgroupID] = own;
    barrier();
    if (THREAD != 0u)
        return;
    uint total = 0u;
    for (uint i = 0u; i < SUBGROUP_COUNT; i++)
        total += subgroup_sums[i];
    if (total != 0u)
        atomicAdd(sum.value, total);
}

// By one thread of the later dispatch. A recording may be submitted again, so this leaves zero for the next run.
uint take_sum(SumAt sum)
{
    const uint total = sum.value;
    sum.value = 0u;
    return total;
}

#endif
