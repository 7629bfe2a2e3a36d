// Quantising a node's children, and reading them back.
#ifndef NODE_GLSL
#define NODE_GLSL

#include "lib/box.glsl"
#include "lib/structure.glsl"

// Where what no ray is meant to meet lies: far away, in an arbitrary direction that is no axis or diagonal.
const vec3 NOWHERE = vec3(0.9271, 0.3803, 0.6157) * FARTHEST;

// Writes all of a node but its links, and returns its exact box. An empty slot or a child with nothing to hit has
// EMPTY_BOX, and is stored as the point at the node's origin.
Box store_node_boxes(CoppiceNodeAt node, const Box children[COPPICE_WIDTH], const uint leaf_slots)
{
    Box whole = EMPTY_BOX;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++)
        whole = unite(whole, children[slot]);

    // The least power of two of which 255 span the box.
    const vec3 step = max(whole.high - whole.low, 0.0) * (1.000001 / 255.0);
    const uvec3 exponent = max(floatBitsToUint(step) + 0x7fffffu >> 23, 1u);
    const vec3 per_step = uintBitsToFloat(254u - exponent << 23);

    uvec3 low[2] = uvec3[](uvec3(0u), uvec3(0u)), high[2] = low;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uint shift = slot % 4u * 8u;
        const vec3 steps = ceil(clamp((children[slot].high - whole.low) * per_step, 0.0, 255.0));
        low[slot / 4u] |= uvec3(min((children[slot].low - whole.low) * per_step, steps)) << shift;
        high[slot / 4u] |= uvec3(steps) << shift;
    }

    node.frame = uvec4(floatBitsToUint(is_empty(whole) ? NOWHERE : whole.low), leaf_slots | exponent.x << 8 | exponent.y << 16 | exponent.z << 24);
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        node.planes[axis] = uvec4(low[0][axis], low[1][axis], high[0][axis], high[1][axis]);
    return whole;
}

uint occupied_slots(const CoppiceNode node)
{
    return (node.leaf_slots_and_scales | node.node_slots_and_ranks) & 0xffu;
}

// The node with a single child, whose box holds all of its own.
CoppiceNode as_one_child(CoppiceNode node)
{
    const uvec3 first = uvec3(node.high_x.x, node.high_y.x, node.high_z.x), second = uvec3(node.high_x.y, node.high_y.y, node.high_z.y);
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

Box child_box(const CoppiceNode node, const uint slot)
{
    const uint side = slot / 4u, shift = slot % 4u * 8u;
    const uvec3 low = uvec3(node.low_x[side], node.low_y[side], node.low_z[side]) >> shift & 0xffu;
    const uvec3 high = uvec3(node.high_x[side], node.high_y[side], node.high_z[side]) >> shift & 0xffu;
    const vec3 scale = coppice_node_scale(node);
    return Box(node.origin + vec3(low) * scale, node.origin + vec3(high) * scale);
}

#endif
