// Quantising a node's children, and reading them back.
#ifndef NODE_GLSL
#define NODE_GLSL

#include "lib/aabb.glsl"
#include "lib/structure.glsl"

// The position of whatever no ray should hit: far away, in an arbitrary direction that is no axis or diagonal.
const vec3 UNREACHABLE_POINT = vec3(0.9271, 0.3803, 0.6157) * MAX_COORDINATE;

// The part of a node that holds its children's AABBs.
struct NodeAabbs {
    vec3 origin;
    uvec3 exponent;
    uvec3 low[2], high[2]; // a byte for each child, four to a word
};

Aabb union_of(const Aabb children[COPPICE_WIDTH])
{
    Aabb whole = EMPTY_AABB;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++)
        whole = aabb_union(whole, children[slot]);
    return whole;
}

// An empty slot or a child with nothing to hit has EMPTY_AABB, and becomes the point at the node's origin.
NodeAabbs quantise(const Aabb children[COPPICE_WIDTH])
{
    // The least power of two of which 255 span the AABB.
    const Aabb whole = union_of(children);
    const vec3 step = max(whole.high - whole.low, 0.0) * (1.000001 / 255.0);
    const uvec3 exponent = max((floatBitsToUint(step) + 0x7fffffu) >> 23, 1u);
    const vec3 per_step = uintBitsToFloat((254u - exponent) << 23);

    uvec3 low[2] = uvec3[](uvec3(0u), uvec3(0u)), high[2] = low;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uint shift = (slot % 4u) * 8u;
        const vec3 steps = ceil(clamp((children[slot].high - whole.low) * per_step, 0.0, 255.0));
        low[slot / 4u] |= uvec3(min((children[slot].low - whole.low) * per_step, steps)) << shift;
        high[slot / 4u] |= uvec3(steps) << shift;
    }
    return NodeAabbs(is_empty(whole) ? UNREACHABLE_POINT : whole.low, exponent, low, high);
}

uvec4 pack_frame(const uvec3 origin, const uvec3 exponent, const uint leaf_slots)
{
    return uvec4(origin, leaf_slots | (exponent.x << 8) | (exponent.y << 16) | (exponent.z << 24));
}

uvec4 pack_planes(const NodeAabbs aabbs, const uint axis)
{
    return uvec4(aabbs.low[0][axis], aabbs.low[1][axis], aabbs.high[0][axis], aabbs.high[1][axis]);
}

// Writes all of a node but its links.
void store_node_aabbs(CoppiceNodeAt node, const NodeAabbs aabbs, const uint leaf_slots)
{
    node.frame = pack_frame(floatBitsToUint(aabbs.origin), aabbs.exponent, leaf_slots);
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        node.planes[axis] = pack_planes(aabbs, axis);
}

uint occupied_slots(const CoppiceNode node)
{
    return (node.leaf_slots_and_scales | node.node_slots_and_ranks) & 0xffu;
}

// The node with a single child, whose AABB holds all of its own.
CoppiceNode with_single_child(CoppiceNode node)
{
    const uvec3 first = uvec3(node.high_x.x, node.high_y.x, node.high_z.x);
    const uvec3 second = uvec3(node.high_x.y, node.high_y.y, node.high_z.y);
    uvec3 high = uvec3(0u);
    for (uint shift = 0u; shift < 32u; shift += 8u)
        high = max(high, max((first >> shift) & 0xffu, (second >> shift) & 0xffu));
    node.leaf_slots_and_scales &= ~0xffu;
    node.node_slots_and_ranks = 1u;
    node.low_x.x = node.low_y.x = node.low_z.x = 0u;
    node.high_x.x = high.x;
    node.high_y.x = high.y;
    node.high_z.x = high.z;
    return node;
}

uint byte_of(const uvec2 bytes, const uint slot)
{
    return ((slot < 4u ? bytes.x : bytes.y) >> ((slot % 4u) * 8u)) & 0xffu;
}

// No byte of a low plane exceeds the high plane's, so whole words can be subtracted.
vec3 child_size(const CoppiceNode node, const uint slot)
{
    return vec3(byte_of(node.high_x - node.low_x, slot), byte_of(node.high_y - node.low_y, slot),
                byte_of(node.high_z - node.low_z, slot)) * coppice_node_scale(node);
}

Aabb child_aabb(const CoppiceNode node, const uint slot)
{
    const uvec3 low = uvec3(byte_of(node.low_x, slot), byte_of(node.low_y, slot), byte_of(node.low_z, slot));
    const uvec3 high = uvec3(byte_of(node.high_x, slot), byte_of(node.high_y, slot), byte_of(node.high_z, slot));
    const vec3 scale = coppice_node_scale(node);
    return Aabb(node.origin + vec3(low) * scale, node.origin + vec3(high) * scale);
}

#endif
