// Lists the oversized AABBs: those at least four size classes above the median AABB, and of these only as
// many whole classes, from the top, as the list has room for.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 512
#include "broadphase/scratch.glsl"

layout(push_constant) uniform Arguments { uvec2 bvh; SizeHistogram scratch; };

// Untuned. It affects only speed.
const uint CLASSES_ABOVE_MEDIAN = 4u;

// By a whole subgroup. The count of AABBs from a class up falls as the class rises, so the number of
// classes at which it exceeds a limit is also the first class at which it does not.
uint first_oversized_class(const uint leaf_count)
{
    uint larger = 0u, past_median = 0u, first_to_fit = 0u;
    [[dont_unroll]] for (uint i = LANE; i < SIZE_CLASSES; i += SUBGROUP_SIZE) {
        const uint from_here = larger + subgroupInclusiveAdd(scratch.class_counts[SIZE_CLASSES - 1u - i]);
        past_median += uint(from_here > leaf_count / 2u);
        first_to_fit += uint(from_here > MAX_OVERSIZED);
        larger = subgroupShuffle(from_here, SUBGROUP_SIZE - 1u);
    }
    return max(subgroupAdd(past_median) + CLASSES_ABOVE_MEDIAN - 1u, subgroupAdd(first_to_fit));
}

void main()
{
    const CoppiceHeader header = CoppiceHeaderAt(bvh).header;
    const uint oversized_class = first_oversized_class(header.leaf_count);
    if (group_index() == 0u && THREAD == 0u)
        scratch.oversized_class = oversized_class;

    const Span tile = tile_of(header.leaf_count);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        const CoppiceLeaf leaf = coppice_load_leaf(bvh, header.first_leaf_block + i);
        if (size_class(leaf) >= oversized_class) {
            // Member by member: for a whole struct, glslang 12 writes an invalid alignment.
            const uint index = atomicAdd(scratch.oversized_count, 1u);
            const Body body = body_of(leaf);
            scratch.oversized[index].low = body.low;
            scratch.oversized[index].index = body.index;
            scratch.oversized[index].high = body.high;
        }
    }
}
