// Rebraiding (Benthin, Woop, Wald and Afra 2017). Where instances overlap, the largest are opened: the children
// of a bottom level's node take its place among the top level's leaves, so that the tree can sort them apart.
#ifndef REBRAID_GLSL
#define REBRAID_GLSL

#include "build/leaf.glsl"
#include "split/tally.glsl"

layout(constant_id = 3) const uint ROUNDS = REBRAID_ROUNDS;
const uint PROBES = 64u;
const uint OVERLAP_UNIT = 16u; // of the evidence, for each probe in a box

layout(push_constant) uniform Arguments {
    uvec2 builds;
    uint round;
};

uint probe_count(const uint leaf_count)
{
    return min(leaf_count, PROBES);
}

#endif
