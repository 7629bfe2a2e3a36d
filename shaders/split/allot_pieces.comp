// Shares out the cuts in proportion to priority, and lists the pieces.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 512
#include "split/cut.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

// Keeps the sums over all bins within 32 bits.
const uint MAX_BUDGET = 1u << 24;

// `last_bin` gets one cut, and a bin of twice its priority two.
uint cuts_for(const uint bin, const uint last_bin)
{
    const uint lead = last_bin - bin, steps = 1u << PRIORITY_BITS;
    return bin > last_bin ? 0u : min(((steps + lead % steps) << (lead / steps)) >> PRIORITY_BITS, MAX_CUTS);
}

// By a whole subgroup. Returns how many bins get cuts.
uint affordable_bins(const uint budget)
{
    uint bins = 0u;
    for (uint step = TALLY_BINS / 2u; step > 0u; step /= 2u) {
        uint cuts = 0u;
        [[dont_unroll]] for (uint bin = LANE; bin < TALLY_BINS; bin += SUBGROUP_SIZE) {
            const uint each = cuts_for(bin, bins + step - 1u);
            cuts += min(TALLY(0u).bins[bin], budget / max(each, 1u) + 1u) * each;
        }
        bins += subgroupAdd(cuts) <= budget ? step : 0u;
    }
    return bins;
}

// A tenth more leaves serve most scenes. One that is largely slivers may also use the room that pairing left.
uint budget(const uint leaf_count)
{
    const uint slivers = TALLY(0u).evidence[0], useful_cuts = TALLY(0u).evidence[1], usual_slivers = leaf_count / 5u;
    const uint wanted = min(leaf_count / 10u, useful_cuts) + 6u * (max(slivers, usual_slivers) - usual_slivers);
    return min(min(wanted, build.primitive_count + build.spare_leaves - leaf_count), MAX_BUDGET);
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint leaf_count = TALLY(0u).leaf_count;
    const Span tile = tile_of(leaf_count);
    if (tile.begin >= tile.end)
        return;

    const uint bins = affordable_bins(budget(leaf_count));
    for (uint first = tile.begin + THREAD - LANE; first < tile.end && bins > 0u; first += GROUP_SIZE) {
        const uint leaf = min(first + LANE, tile.end - 1u);
        uint cuts = leaf == first + LANE ? cuts_for(BIN(leaf), bins - 1u) : 0u;
        uvec2 source = uvec2(0u), places = uvec2(0u);
        if (cuts != 0u) {
            load_box(leaf, source);
            places = uvec2(atomicAdd(TALLY(0u).spent, cuts + 1u), atomicAdd(TOTALS.leaf_count, cuts));
        }

        // The subgroup lists each leaf's pieces together. The last piece stays where the leaf was.
        while (subgroupAny(cuts != 0u)) {
            const uint lane = subgroupBallotFindLSB(subgroupBallot(cuts != 0u)), count = subgroupShuffle(cuts, lane);
            const uvec4 shared_words = subgroupShuffle(uvec4(source, places), lane);
            for (uint piece = LANE; piece <= count; piece += SUBGROUP_SIZE) {
                PIECE(shared_words.z + piece) = uvec4(shared_words.xy, piece | ((count + 1u) << 16),
                                                      piece < count ? shared_words.w + piece : first + lane);
            }
            cuts = LANE == lane ? 0u : cuts;
        }
    }
}
