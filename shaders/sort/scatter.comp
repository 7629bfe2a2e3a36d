// The second half of a pass of the sort. Each subgroup moves a slice of the partition, in order.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 256
#include "sort/partition.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
    uint remaining;
};

shared uint offsets[SUBGROUP_COUNT * SORT_DIGITS]; // where each subgroup puts its next key of each digit
shared uint digit_starts[SORT_DIGITS];

// Turns each subgroup's counts into offsets within the digit's range, and finds that range's length.
void sum_counts(const uint digit)
{
    const uint own_band = group_index() / SORT_BAND;
    uint before = 0u, total = 0u;
    for (uint band = 0u; band < band_count(); band++) {
        const uint count = DIGIT_COUNT(band_row(remaining, band), digit);
        before += band < own_band ? count : 0u;
        total += count;
    }
    for (uint row = own_band * SORT_BAND; row < group_index(); row++)
        before += DIGIT_COUNT(row, digit);

    digit_starts[digit] = total;
    for (uint i = digit; i < SUBGROUP_COUNT * SORT_DIGITS; i += SORT_DIGITS) {
        const uint count = offsets[i];
        offsets[i] = before;
        before += count;
    }
}

// How many lanes below this one have its digit, and how many in all. It asks each lane, or about each bit if that is
// fewer.
uvec2 count_peers(const uint digit, const bool present)
{
    if (SUBGROUP_SIZE <= 8u) {
        uvec2 peers = uvec2(0u);
        [[unroll]] for (uint lane = 0u; lane < SUBGROUP_SIZE; lane++)
            peers += subgroupShuffle(present ? digit : NONE, lane) == digit ? uvec2(lane < LANE, 1u) : uvec2(0u);
        return peers;
    }

    uvec4 lanes = subgroupBallot(present);
    [[unroll]] for (uint bit = 0u; bit < 8u; bit++) {
        const bool set = ((digit >> bit) & 1u) != 0u;
        lanes &= subgroupBallot(set) ^ (set ? 0u : ~0u);
    }
    return uvec2(subgroupBallotExclusiveBitCount(lanes), subgroupBallotBitCount(lanes));
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (group_index() >= build.partition_count)
        return;

    const Span slice = part_of(own_partition(), gl_SubgroupID, SUBGROUP_COUNT);
    const uint row = gl_SubgroupID * SORT_DIGITS;
    [[dont_unroll]] for (uint digit = LANE; digit < SORT_DIGITS; digit += SUBGROUP_SIZE)
        offsets[row + digit] = 0u;
    subgroupBarrier();
    for (uint i = slice.begin + LANE; i < slice.end; i += SUBGROUP_SIZE)
        atomicAdd(offsets[row + digit_of(PASS_KEY(remaining, i), remaining)], 1u);
    barrier();

    [[dont_unroll]] for (uint digit = THREAD; digit < SORT_DIGITS; digit += GROUP_SIZE)
        sum_counts(digit);
    barrier();

    uint start = 0u;
    [[dont_unroll]] for (uint digit = LANE; digit < SORT_DIGITS; digit += SUBGROUP_SIZE) {
        const uint length = digit_starts[digit], end = start + subgroupInclusiveAdd(length);
        offsets[row + digit] += end - length;
        start = subgroupShuffle(end, SUBGROUP_SIZE - 1u);
    }

    for (uint first = slice.begin; first < slice.end; first += SUBGROUP_SIZE) {
        const bool present = first + LANE < slice.end;
        const uvec2 key = PASS_KEY(remaining, min(first + LANE, slice.end - 1u));
        const uint digit = digit_of(key, remaining);
        const uvec2 peers = count_peers(digit, present);

        subgroupBarrier();
        const uint offset = offsets[row + digit];
        subgroupBarrier();
        if (present) {
            PASS_KEY(remaining - 1u, offset + peers.x) = key;
            if (peers.x == 0u)
                offsets[row + digit] = offset + peers.y;
        }
    }
}
