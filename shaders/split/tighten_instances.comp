// Shrinks the AABB of each leaf that opening made, by transforming to world space what lies two levels below it.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "split/rebraid.glsl"

// The part of `aabb` that a BLAS's leaf can fill. The piece of a split triangle is smaller than its vertices say.
Aabb trim_to_leaf(const Aabb aabb, const CoppiceInstance instance, const uint block)
{
    const CoppiceLeaf leaf = coppice_load_leaf(instance.structure, block);
    Aabb whole = EMPTY_AABB;
    bool trims = (leaf.flags & COPPICE_LEAF_BOX) == 0u;
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        const vec3 vertex = coppice_vertex(leaf, i);
        const Aabb moved = world_aabb(instance, Aabb(vertex, vertex), vertex);
        trims = trims && coppice_is_finite(moved.low) && coppice_is_finite(moved.high);
        whole = aabb_union(whole, moved);
    }
    return trims ? Aabb(max(aabb.low, whole.low), min(aabb.high, whole.high)) : aabb;
}

Aabb tight_node_aabb(const CoppiceInstance instance, const uint index)
{
    const CoppiceNode node = coppice_load_node(instance.structure, index);
    Aabb whole = EMPTY_AABB;
    for (uint slots = occupied_slots(node); slots != 0u; slots &= slots - 1u) {
        const uint slot = findLSB(slots), entry = child_entry(node, slot);
        if (is_node(entry))
            whole = aabb_union(whole, world_node_aabb(instance, node_of(entry)));
        else
            whole = aabb_union(whole, trim_to_leaf(world_child_aabb(instance, node, slot), instance, block_of(entry)));
    }
    return whole;
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (build.role != ROLE_REBRAIDED)
        return;
    const Span tile = tile_of(TOTALS.leaf_count);
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 source;
        const Aabb aabb = load_aabb(leaf, source);
        if (source.y == 0u)
            continue;
        const CoppiceInstance instance = load_instance(GEOMETRY(0u), source.x);
        const Aabb tight = is_node(source.y) ? tight_node_aabb(instance, node_of(source.y))
                                             : trim_to_leaf(aabb, instance, block_of(source.y));
        store_aabb(leaf, sanitize_aabb(tight), source);
    }
}
