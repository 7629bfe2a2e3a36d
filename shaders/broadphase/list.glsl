// Appending to the list of pairs. Each subgroup gathers them in shared memory, and claims room for many with
// one atomic. The kernel declares `count`, `pairs` and `capacity`; whole subgroups call these functions.
#ifndef LIST_GLSL
#define LIST_GLSL

layout(buffer_reference, buffer_reference_align = 8) writeonly buffer PairAt { uvec2 pair; };

// Untuned.
const uint PAIRS_PER_LANE = 8u;
shared uvec2 gathered[GROUP_SIZE * PAIRS_PER_LANE];
uint gathered_count = 0u;

#define GATHERED(i) gathered[gl_SubgroupID * SUBGROUP_SIZE * PAIRS_PER_LANE + (i)]

// Past 2^32 pairs the indices wrap round, and later pairs replace earlier ones.
void flush_pairs()
{
    uint first = 0u;
    if (LANE == 0u && gathered_count != 0u) {
        first = atomicAdd(count.low, gathered_count);
        if (first + gathered_count < first)
            atomicAdd(count.high, 1u);
    }
    first = subgroupShuffle(first, 0u);

    subgroupBarrier();
    [[unroll]] for (uint round = 0u; round < PAIRS_PER_LANE; round++) {
        const uint i = round * SUBGROUP_SIZE + LANE;
        if (i < gathered_count && first + i < capacity)
            PairAt(coppice_element(pairs, first + i, 8u)).pair = GATHERED(i);
    }
    subgroupBarrier();
    gathered_count = 0u;
}

void append_pair(const bool found, const uvec2 pair)
{
    const uvec4 finders = subgroupBallot(found);
    if (found)
        GATHERED(gathered_count + subgroupBallotExclusiveBitCount(finders)) = pair;
    gathered_count += subgroupBallotBitCount(finders);
    if (gathered_count > (PAIRS_PER_LANE - 1u) * SUBGROUP_SIZE)
        flush_pairs();
}

// Once a subgroup has spent lavapipe 22's budget of iterations, every loop runs once. A loop whose count the
// compiler cannot know tells if that has happened.
void finish_list(const uint at_least_two)
{
    flush_pairs();
    uint trip_count = 0u;
    [[dont_unroll]] for (uint rest = min(at_least_two, 3u); rest != 0u; rest >>= 1)
        trip_count++;
    if (trip_count < 2u)
        atomicOr(count.high, 1u << 31);
}

#endif
