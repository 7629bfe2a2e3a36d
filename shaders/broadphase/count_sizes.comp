// Counts the leaves of each size class, and stores each leaf's parent and slot.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 512
#include "broadphase/scratch.glsl"

layout(push_constant) uniform Arguments { uvec2 bvh; uvec2 scratch; };

shared uint counts[SIZE_CLASSES];

void store_leaf_parents(const uint index, const uint first_leaf_block)
{
    const CoppiceNode node = coppice_load_node(bvh, index);
    const uint first = node.first_leaf_block - first_leaf_block;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        if (((node.leaf_slots_and_scales >> slot) & 1u) != 0u)
            LEAF_PARENT(scratch, first + coppice_rank(node.node_slots_and_ranks, slot)) = (index << 3) | slot;
    }
}

void main()
{
    [[dont_unroll]] for (uint i = THREAD; i < SIZE_CLASSES; i += GROUP_SIZE)
        counts[i] = 0u;
    barrier();

    // A BVH with leaves has no more nodes than leaves.
    const CoppiceHeader header = CoppiceHeaderAt(bvh).header;
    const Span tile = tile_of(header.leaf_count);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        atomicAdd(counts[size_class(coppice_load_leaf(bvh, header.first_leaf_block + i))], 1u);
        if (i < header.node_count)
            store_leaf_parents(i, header.first_leaf_block);
    }
    barrier();

    [[dont_unroll]] for (uint i = THREAD; i < SIZE_CLASSES; i += GROUP_SIZE) {
        if (counts[i] != 0u)
            atomicAdd(SizeHistogram(scratch).class_counts[i], counts[i]);
    }
}
