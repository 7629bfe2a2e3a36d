// A depth-first traversal that follows parent links, so it has no stack for a deep BVH to fill. In each node it
// takes the child nodes and then the leaves, both by slot. The kernel declares `bvh` and these:
//
//   uint hit_slots(CoppiceNode node)                 at least the slots under which a pair may be found
//   bool test_leaf(CoppiceLeaf leaf, out uvec2 pair)
#ifndef TRAVERSE_GLSL
#define TRAVERSE_GLSL

#include "broadphase/list.glsl"

// A node to visit, or NONE, and which of its slots are still to come.
struct Visit {
    uint node;
    uint node_slots;
    uint leaf_slots;
};

const uint ALL_SLOTS = 0xffu;

uint slots_after(const uint link)
{
    return (0xfeu << (link & 7u)) & ALL_SLOTS;
}

Visit from_root()
{
    return Visit(0u, ALL_SLOTS, ALL_SLOTS);
}

// The rest of the traversal, from just after a leaf.
Visit from_leaf(const uint parent_link)
{
    return Visit(parent_link >> 3, 0u, slots_after(parent_link));
}

// By a whole subgroup. Each iteration of the one loop takes a lane through at most a node and a leaf.
void traverse(Visit next)
{
    uint leaves = 0u, first_leaf_block = 0u, ranks = 0u;
    while (subgroupAny(next.node != NONE || leaves != 0u)) {
        if (leaves == 0u && next.node != NONE) {
            const CoppiceNode node = coppice_load_node(bvh, next.node);
            const uint hits = hit_slots(node), nodes = hits & node.node_slots_and_ranks & next.node_slots;
            first_leaf_block = node.first_leaf_block;
            ranks = node.node_slots_and_ranks;
            if (nodes != 0u) {
                next = Visit(node.first_node + coppice_rank(ranks, findLSB(nodes)), ALL_SLOTS, ALL_SLOTS);
            } else {
                leaves = hits & node.leaf_slots_and_scales & next.leaf_slots;
                next = Visit(next.node == 0u ? NONE : node.parent >> 3, slots_after(node.parent), ALL_SLOTS);
            }
        }

        bool found = false;
        uvec2 pair = uvec2(0u);
        if (leaves != 0u) {
            found = test_leaf(coppice_load_leaf(bvh, first_leaf_block + coppice_rank(ranks, findLSB(leaves))), pair);
            leaves &= leaves - 1u;
        }
        append_pair(found, pair);
    }
}

#endif
