// Shares out the cuts in proportion to priority, and lists the pieces.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 512
#include "split/predicted_gain.glsl"
#include "split/presplit.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

// Keeps the sums over all bins within 32 bits.
const uint MAX_BUDGET = 1u << 24;

// `last_bin` gets one cut, and a bin of twice its priority two.
uint cuts_for(const uint bin, const uint last_bin)
{
    const uint bins_above = last_bin - bin, steps = 1u << PRIORITY_BITS;
    return bin > last_bin ? 0u : min(((steps + bins_above % steps) << (bins_above / steps)) >> PRIORITY_BITS, MAX_CUTS);
}

// By a whole subgroup. Returns how many bins get cuts.
uint affordable_bins(const uint budget)
{
    uint bins = 0u;
    for (uint step = PRIORITY_BINS / 2u; step > 0u; step /= 2u) {
        uint cuts = 0u;
        [[dont_unroll]] for (uint bin = LANE; bin < PRIORITY_BINS; bin += SUBGROUP_SIZE) {
            const uint each = cuts_for(bin, bins + step - 1u);
            cuts += min(PRIORITY_HISTOGRAM(0u).bins[bin], budget / max(each, 1u) + 1u) * each;
        }
        bins += subgroupAdd(cuts) <= budget ? step : 0u;
    }
    return bins;
}

// A tenth more leaves serve most scenes. One in which over a fifth are slivers may also use the room that pairing left,
// at six cuts for each further sliver. These numbers are untuned; docs/performance.md has the gain with them.
uint budget(const uint leaf_count)
{
    const uint slivers = PRIORITY_HISTOGRAM(0u).gain_estimates[0];
    const uint useful_cuts = PRIORITY_HISTOGRAM(0u).gain_estimates[1];
    const uint usual_slivers = leaf_count / 5u;
    const uint wanted = min(leaf_count / 10u, useful_cuts) + 6u * (max(slivers, usual_slivers) - usual_slivers);
    return min(min(wanted, build.primitive_count + build.max_extra_leaves - leaf_count), MAX_BUDGET);
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint leaf_count = PRIORITY_HISTOGRAM(0u).leaf_count;
    const Span tile = tile_of(leaf_count);
    if (tile.begin >= tile.end || !is_worth_cutting())
        return;

    const uint bins = affordable_bins(budget(leaf_count));
    for (uint first = tile.begin + THREAD - LANE; first < tile.end && bins > 0u; first += GROUP_SIZE) {
        const uint leaf = min(first + LANE, tile.end - 1u);
        uint cuts = leaf == first + LANE ? cuts_for(BIN(leaf), bins - 1u) : 0u;
        uvec2 source = uvec2(0u), first_indices = uvec2(0u);
        if (cuts != 0u) {
            load_aabb(leaf, source);
            first_indices =
                uvec2(atomicAdd(PRIORITY_HISTOGRAM(0u).leaves_used, cuts + 1u), atomicAdd(TOTALS.leaf_count, cuts));
        }

        // The subgroup lists each leaf's pieces together. The last piece stays where the leaf was.
        while (subgroupAny(cuts != 0u)) {
            const uint lane = subgroupBallotFindLSB(subgroupBallot(cuts != 0u)), count = subgroupShuffle(cuts, lane);
            const uvec4 shared_words = subgroupShuffle(uvec4(source, first_indices), lane);
            for (uint piece = LANE; piece <= count; piece += SUBGROUP_SIZE) {
                PIECE(shared_words.z + piece) = uvec4(shared_words.xy, piece | ((count + 1u) << 16),
                                                      piece < count ? shared_words.w + piece : first + lane);
            }
            cuts = LANE == lane ? 0u : cuts;
        }
    }
}
