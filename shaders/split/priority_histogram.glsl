// Presplitting and rebraiding both spend a budget of extra leaves on the leaves of highest priority. One kernel
// makes a histogram of the priorities, and the next finds from it how far the budget goes.
#ifndef PRIORITY_HISTOGRAM_GLSL
#define PRIORITY_HISTOGRAM_GLSL

#include "build/scratch.glsl"

// No array here has the type of a shared one, which glslang 12 would give a stride that it may not have.
layout(buffer_reference, buffer_reference_align = 16) buffer PriorityHistogram {
    uint leaf_count; // when the histogram was made
    uint leaves_used;
    uint gain_estimates[2]; // of how much there is to gain; see the kernels that fill them
    uint bins[];      // PRIORITY_BINS
};
layout(buffer_reference, buffer_reference_align = 4) buffer BinAt { uint bin; };

#define PRIORITY_HISTOGRAM(round) \
    PriorityHistogram(coppice_add(build.totals, uvec2(2u * TOTALS_SIZE + (round) * PRIORITY_HISTOGRAM_SIZE, 0u)))
// Each leaf's bin, or NONE. The keys have not been made yet, so their array is free.
#define BIN(leaf) BinAt(coppice_element(build.keys, leaf, 4u)).bin

shared uint local_bins[PRIORITY_BINS];
shared uvec2 local_estimates;

// Bin 0 is for a priority of 1, and each halving is `1 << bits` bins further.
uint bin_of(const float priority, const uint bits)
{
    return min((0x3f800000u - min(floatBitsToUint(priority), 0x3f800000u)) >> (23u - bits), PRIORITY_BINS - 1u);
}

// The rest are for a whole workgroup.
void reset_histogram(const uint round)
{
    if (THREAD == 0u)
        PRIORITY_HISTOGRAM(round).leaves_used = PRIORITY_HISTOGRAM(round).gain_estimates[0] =
            PRIORITY_HISTOGRAM(round).gain_estimates[1] = 0u;
    [[dont_unroll]] for (uint bin = THREAD; bin < PRIORITY_BINS; bin += GROUP_SIZE)
        PRIORITY_HISTOGRAM(round).bins[bin] = 0u;
}

void begin_histogram()
{
    [[dont_unroll]] for (uint bin = THREAD; bin < PRIORITY_BINS; bin += GROUP_SIZE)
        local_bins[bin] = 0u;
    if (THREAD == 0u)
        local_estimates = uvec2(0u);
    barrier();
}

void end_histogram(const uint round, const uint leaf_count, const uvec2 gain_estimates)
{
    const uvec2 sum = subgroupAdd(gain_estimates);
    if (LANE == 0u) {
        atomicAdd(local_estimates.x, sum.x);
        atomicAdd(local_estimates.y, sum.y);
    }
    barrier();
    [[dont_unroll]] for (uint bin = THREAD; bin < PRIORITY_BINS; bin += GROUP_SIZE) {
        if (local_bins[bin] != 0u)
            atomicAdd(PRIORITY_HISTOGRAM(round).bins[bin], local_bins[bin]);
    }
    if (THREAD < 2u && local_estimates[THREAD & 1u] != 0u)
        atomicAdd(PRIORITY_HISTOGRAM(round).gain_estimates[THREAD], local_estimates[THREAD]);
    if (THREAD == 0u && group_index() == 0u)
        PRIORITY_HISTOGRAM(round).leaf_count = leaf_count;
}

#endif
