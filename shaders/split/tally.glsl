// Presplitting and rebraiding both spend a budget of spare leaves on those that deserve it most. One kernel
// sorts the leaves into bins by merit and tallies them; the next finds from the tally how far the budget goes.
#ifndef TALLY_GLSL
#define TALLY_GLSL

#include "build/scratch.glsl"

// No array here has the type of a shared one, which glslang 12 would give a stride that it may not have.
layout(buffer_reference, buffer_reference_align = 16) buffer Tally {
    uint leaf_count; // when it was taken
    uint spent;
    uint evidence[2]; // of how much there is to gain
    uint bins[];      // TALLY_BINS
};
layout(buffer_reference, buffer_reference_align = 4) buffer BinAt { uint bin; };

#define TALLY(round) Tally(coppice_element(build.tallies, round, TALLY_SIZE))
// Each leaf's bin, or NONE. The keys have not been made yet, so their array is free.
#define BIN(leaf) BinAt(coppice_element(build.keys, leaf, 4u)).bin

shared uint own_bins[TALLY_BINS];
shared uvec2 own_evidence;

// Bin 0 is for a merit of 1, and each halving is `1 << bits` bins further.
uint bin_of(const float merit, const uint bits)
{
    return min((0x3f800000u - min(floatBitsToUint(merit), 0x3f800000u)) >> (23u - bits), TALLY_BINS - 1u);
}

// The rest are for a whole workgroup.
void reset_tally(const uint round)
{
    if (THREAD == 0u)
        TALLY(round).spent = TALLY(round).evidence[0] = TALLY(round).evidence[1] = 0u;
    [[dont_unroll]] for (uint bin = THREAD; bin < TALLY_BINS; bin += GROUP_SIZE)
        TALLY(round).bins[bin] = 0u;
}

void begin_tally()
{
    [[dont_unroll]] for (uint bin = THREAD; bin < TALLY_BINS; bin += GROUP_SIZE)
        own_bins[bin] = 0u;
    if (THREAD == 0u)
        own_evidence = uvec2(0u);
    barrier();
}

void end_tally(const uint round, const uint leaf_count, const uvec2 evidence)
{
    const uvec2 sum = subgroupAdd(evidence);
    if (LANE == 0u) {
        atomicAdd(own_evidence.x, sum.x);
        atomicAdd(own_evidence.y, sum.y);
    }
    barrier();
    [[dont_unroll]] for (uint bin = THREAD; bin < TALLY_BINS; bin += GROUP_SIZE) {
        if (own_bins[bin] != 0u)
            atomicAdd(TALLY(round).bins[bin], own_bins[bin]);
    }
    if (THREAD < 2u && own_evidence[THREAD & 1u] != 0u)
        atomicAdd(TALLY(round).evidence[THREAD], own_evidence[THREAD]);
    if (THREAD == 0u && group_index() == 0u)
        TALLY(round).leaf_count = leaf_count;
}

#endif
