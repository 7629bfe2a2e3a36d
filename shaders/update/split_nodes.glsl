// The steps of a large update that work on nodes, with several lanes to a node. Neighbouring lanes then read and write
// neighbouring words, which a GPU serves together: on an H200 this halves the time that the steps take.
#ifndef SPLIT_NODES_GLSL
#define SPLIT_NODES_GLSL

#include "update/bounds.glsl"

layout(buffer_reference, buffer_reference_align = 4) buffer BoundsWordAt { uint word; };

// The low corner is words 0 to 2, and the high corner 4 to 6.
const uint BOUNDS_WORDS = 8u;
#define BOUNDS_WORD(index, i) BoundsWordAt(coppice_element(build.outputs | uvec2(4u * (i), 0u), index, 32u)).word

// As propagate_bounds, for one word. Each is a minimum of its own.
void propagate_word(const uint index, const uint word)
{
    const Links node = load_links(index);
    const uint leaf_count = bitCount(node.leaf_slots);
    if (leaf_count == 0u)
        return;

    const uint first_leaf = node.first_leaf_block - bvh.first_leaf_block;
    uint least = NONE, target = index;
    [[unroll]] for (uint rank = 0u; rank < COPPICE_WIDTH; rank++)
        least = min(least, BOUNDS_WORD(first_leaf + min(rank, leaf_count - 1u), word));
    if (has_only_leaves(node) && index != 0u) {
        BOUNDS_WORD(bvh.leaf_count + index, word) = least;
        target = node.parent >> 3;
    }
    for (target = word % 4u < 3u ? target : 0u; target != 0u;) {
        const uint parent = NODE_QUAD(build.source, target, 1u).w;
        target = least < atomicMin(BOUNDS_WORD(bvh.leaf_count + target, word), least) ? parent >> 3 : 0u;
    }
}

void propagate_words()
{
    const TileSequence tiles = own_tiles();
    for (uint i = first_item(tiles); i < bvh.node_count * BOUNDS_WORDS; i = next_item(tiles, i))
        propagate_word(i / BOUNDS_WORDS, i % BOUNDS_WORDS);
}

// A lane for the planes of each axis, and one for the rest.
const uint NODE_PARTS = 4u;

// By a whole subgroup. The axes are quantised independently, so each lane takes its own for all three.
void refit_node_part(const uint index, const bool stores)
{
    const uint part = LANE % NODE_PARTS, axis = min(part, 2u);
    const Links node = load_links(index);
    Aabb aabbs[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uint child = child_bounds_index(node, slot);
        const Bounds bounds = Bounds(uvec3(BOUNDS_WORD(child, axis)), uvec3(BOUNDS_WORD(child, axis + 4u)));
        aabbs[slot] = has_child(node, slot) ? to_aabb(bounds) : EMPTY_AABB;
    }

    const NodeAabbs own = quantise(aabbs);
    const uvec2 frame = uvec2(floatBitsToUint(own.origin[axis]), own.exponent.x);
    const uvec2 x = subgroupShuffle(frame, LANE - part), y = subgroupShuffle(frame, LANE - part + 1u);
    const uvec4 quad = part == 3u ? pack_frame(uvec3(x.x, y.x, frame.x), uvec3(x.y, y.y, frame.y), node.leaf_slots)
                                  : pack_planes(own, 0u);
    const uvec2 address = coppice_node_address(build.destination, index);
    if (stores)
        QUAD(address, part == 3u ? 0u : 2u + axis) = quad;
    if (stores && part == 3u && build.source != build.destination)
        CoppiceNodeAt(address).links = pack_links(node);
}

void refit_node_parts()
{
    const TileSequence tiles = own_tiles();
    const uint count = bvh.node_count * NODE_PARTS;
    for (uint i = first_item(tiles); subgroupAny(i < count); i = next_item(tiles, i))
        refit_node_part(i < count ? i / NODE_PARTS : 0u, i < count);
}

#endif
