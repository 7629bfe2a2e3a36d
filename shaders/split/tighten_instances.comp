// Shrinks the box of each leaf that opening made, by turning into the world what lies two levels below it.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "split/rebraid.glsl"

// The part of `box` that a bottom level's leaf can fill. The piece of a split triangle is smaller than its vertices say.
Box trim_to_leaf(const Box box, const CoppiceInstance instance, const uint block)
{
    const CoppiceLeaf leaf = coppice_load_leaf(instance.structure, block);
    Box whole = EMPTY_BOX;
    bool trims = (leaf.flags & COPPICE_LEAF_BOX) == 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        const vec3 vertex = coppice_vertex(leaf, i);
        const Box moved = instanced_box(instance, Box(vertex, vertex), vertex);
        trims = trims && coppice_is_finite(moved.low) && coppice_is_finite(moved.high);
        whole = unite(whole, moved);
    }
    return trims ? Box(max(box.low, whole.low), min(box.high, whole.high)) : box;
}

Box tight_node_box(const CoppiceInstance instance, const uint index)
{
    const CoppiceNode node = coppice_load_node(instance.structure, index);
    Box whole = EMPTY_BOX;
    for (uint slots = occupied_slots(node); slots != 0u; slots &= slots - 1u) {
        const uint slot = findLSB(slots), entry = child_entry(node, slot);
        if (is_node(entry))
            whole = unite(whole, instanced_node_box(instance, node_of(entry)));
        else
            whole = unite(whole, trim_to_leaf(instanced_child_box(instance, node, slot), instance, block_of(entry)));
    }
    return whole;
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (build.role != ROLE_OPENED)
        return;
    const Span tile = tile_of(TOTALS.leaf_count);
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 source;
        const Box box = load_box(leaf, source);
        if (source.y == 0u)
            continue;
        const CoppiceInstance instance = load_instance(GEOMETRY(0u), source.x);
        const Box tight = is_node(source.y) ? tight_node_box(instance, node_of(source.y)) : trim_to_leaf(box, instance, block_of(source.y));
        store_box(leaf, tame(tight), source);
    }
}
