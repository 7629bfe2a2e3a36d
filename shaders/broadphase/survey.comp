// Counts the leaves of each size class, and tells each leaf its place in its node.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 512
#include "broadphase/census.glsl"

layout(push_constant) uniform Arguments { uvec2 tree; uvec2 scratch; };

shared uint counts[SIZE_CLASSES];

void note_homes(const uint index, const uint first_leaf_block)
{
    const CoppiceNode node = coppice_load_node(tree, index);
    const uint first = node.first_leaf_block - first_leaf_block;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        if (((node.leaf_slots_and_scales >> slot) & 1u) != 0u)
            HOME(scratch, first + coppice_rank(node.node_slots_and_ranks, slot)) = (index << 3) | slot;
    }
}

void main()
{
    [[dont_unroll]] for (uint i = THREAD; i < SIZE_CLASSES; i += GROUP_SIZE)
        counts[i] = 0u;
    barrier();

    // A tree with leaves has no more nodes than leaves.
    const CoppiceHeader header = CoppiceHeaderAt(tree).header;
    const Span tile = tile_of(header.leaf_count);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        atomicAdd(counts[size_class(coppice_load_leaf(tree, header.first_leaf_block + i))], 1u);
        if (i < header.node_count)
            note_homes(i, header.first_leaf_block);
    }
    barrier();

    [[dont_unroll]] for (uint i = THREAD; i < SIZE_CLASSES; i += GROUP_SIZE) {
        if (counts[i] != 0u)
            atomicAdd(Census(scratch).class_counts[i], counts[i]);
    }
}
