// The exact AABBs that an update passes through scratch: the leaves', and after them the nodes'.
#ifndef BOUNDS_GLSL
#define BOUNDS_GLSL

#include "update/bvh.glsl"

// An AABB as ordered integers, with the high corner complemented: uniting is then a minimum of each word.
struct Bounds {
    uvec3 low;
    uvec3 high;
};

layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer BoundsAt { uvec4 low; uvec4 high; };
#define BOUNDS(index) BoundsAt(coppice_element(build.outputs, index, 32u))
#define NODE_BOUNDS(index) BOUNDS(bvh.leaf_count + (index))

const Bounds NO_BOUNDS = Bounds(uvec3(NONE), uvec3(NONE));

Bounds to_bounds(const Aabb aabb)
{
    return Bounds(to_ordered(aabb.low), ~to_ordered(aabb.high));
}

Aabb to_aabb(const Bounds bounds)
{
    return Aabb(from_ordered(bounds.low), from_ordered(~bounds.high));
}

Bounds bounds_union(const Bounds a, const Bounds b)
{
    return Bounds(min(a.low, b.low), min(a.high, b.high));
}

Bounds load_bounds(BoundsAt at)
{
    const uvec4 low = at.low, high = at.high;
    return Bounds(low.xyz, high.xyz);
}

// Nothing reads the fourth words, but a GPU stores a whole vector at once.
void store_bounds(BoundsAt at, const Bounds bounds)
{
    if (SERIAL_MEMORY) {
        at.low.xyz = bounds.low;
        at.high.xyz = bounds.high;
    } else {
        at.low = uvec4(bounds.low, 0u);
        at.high = uvec4(bounds.high, 0u);
    }
}

// By every lane that keeps_looping. One with nothing to store gives NONE.
void store_leaf_bounds(const uint index, const Bounds bounds)
{
    if (!SERIAL_MEMORY)
        store_sector(build.outputs, index, uvec4(bounds.low, 0u), uvec4(bounds.high, 0u));
    else if (index != NONE)
        store_bounds(BOUNDS(index), bounds);
}

// An empty slot has rank 0, and gets an index only so that no load waits behind a branch.
uint child_bounds_index(const Links node, const uint slot)
{
    const uint first = has_slot(node.node_slots_and_ranks, slot)
                           ? bvh.leaf_count + node.first_node
                           : (has_slot(node.leaf_slots, slot) ? node.first_leaf_block - bvh.first_leaf_block : 0u);
    return first + coppice_rank(node.node_slots_and_ranks, slot);
}

// Whether they grew.
bool atomic_grow(BoundsAt at, const Bounds by)
{
    const uvec3 low =
        uvec3(atomicMin(at.low.x, by.low.x), atomicMin(at.low.y, by.low.y), atomicMin(at.low.z, by.low.z));
    const uvec3 high =
        uvec3(atomicMin(at.high.x, by.high.x), atomicMin(at.high.y, by.high.y), atomicMin(at.high.z, by.high.z));
    return any(lessThan(by.low, low)) || any(lessThan(by.high, high));
}

#endif
