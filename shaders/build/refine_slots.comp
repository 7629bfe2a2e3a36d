// Gives the children of the upper nodes better slots than their centres alone suggest. The order of two children
// matters as far as rays meet both, which goes with their areas, and an axis tells it as far as it separates them.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "build/slots.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

// Most nodes have only leaves, whose order matters little. The others are listed first, so that they fill subgroups.
shared uint listed[TILE];
shared uint listed_count;

// Two slots are ordered by the highest bit in which they differ, so z decides twice as many pairs as y.
const vec3 PAIRS_DECIDED = vec3(1.0, 2.0, 4.0);

// The slot of each child, in four bits. Those that the node lacks get its empty slots.
uint slots_of_children(const CoppiceNode node, const OutputChildren children)
{
    uint slots = 0u, next_empty = children.width;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const bool is_node = ((node.node_slots_and_ranks >> slot) & 1u) != 0u;
        const bool is_leaf = ((node.leaf_slots_and_scales >> slot) & 1u) != 0u;
        const uint rank = coppice_rank(node.node_slots_and_ranks, slot);
        slots |= slot << (4u * (is_node ? rank : (is_leaf ? children.node_count + rank : next_empty)));
        next_empty += uint(!is_node && !is_leaf);
    }
    return slots;
}

// Towards which corner each child should go. Rays take a node's leaves and its child nodes separately.
vec3[COPPICE_WIDTH] weigh_pairs(const NodeAabbs aabbs, const vec3 scale, const uint node_count)
{
    vec3 centres[COPPICE_WIDTH], variances[COPPICE_WIDTH], pulls[COPPICE_WIDTH];
    float areas[COPPICE_WIDTH];
    [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++) {
        const uint shift = (i % 4u) * 8u;
        const Aabb aabb = Aabb(vec3((aabbs.low[i / 4u] >> shift) & 0xffu) * scale,
                               vec3((aabbs.high[i / 4u] >> shift) & 0xffu) * scale);
        centres[i] = centre(aabb);
        variances[i] = (aabb.high - aabb.low) * (aabb.high - aabb.low) * (1.0 / 12.0) + 1e-20;
        areas[i] = uncapped_half_area(aabb);
        pulls[i] = vec3(0.0);

        [[unroll]] for (uint j = 0u; j < i; j++) {
            // From -1 to 1: roughly how much likelier a point of i is to lie above a point of j than below it.
            const vec3 gap = centres[i] - centres[j];
            const vec3 above = gap * inversesqrt(gap * gap + variances[i] + variances[j]);
            const float weight = (i < node_count) == (j < node_count) ? areas[i] * areas[j] : 0.0;
            pulls[i] += weight * above;
            pulls[j] -= weight * above;
        }
    }
    [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++)
        pulls[i] *= PAIRS_DECIDED;
    return pulls;
}

void refine_node(const uint index)
{
    const CoppiceNode node = coppice_load_node(build.destination, index);
    const OutputChildren children = OutputChildren(node.first_node, 0u, bitCount(node.node_slots_and_ranks & 0xffu),
                                                   bitCount(occupied_slots(node)));
    const uint slots = slots_of_children(node, children);
    uint order[COPPICE_WIDTH];
    [[unroll]] for (uint child = 0u; child < COPPICE_WIDTH; child++)
        order[child] = (slots >> (4u * child)) & 7u;

    const uvec3 low[2] = uvec3[](uvec3(node.low_x.x, node.low_y.x, node.low_z.x),
                                 uvec3(node.low_x.y, node.low_y.y, node.low_z.y));
    const uvec3 high[2] = uvec3[](uvec3(node.high_x.x, node.high_y.x, node.high_z.x),
                                  uvec3(node.high_x.y, node.high_y.y, node.high_z.y));
    const vec3 scale = coppice_node_scale(node);
    const NodeAabbs aabbs =
        NodeAabbs(node.origin, floatBitsToUint(scale) >> 23, reorder(low, order), reorder(high, order));
    store_in_slots(index, children, aabbs, weigh_pairs(aabbs, scale / coppice_max3(scale), children.node_count));
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const Span tile = tile_of(TOTALS.output_counts[0]);
    if (tile.begin >= tile.end)
        return;

    if (THREAD == 0u)
        listed_count = 0u;
    barrier();
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        if (bitCount(OUTPUT_NODE(i).node_slots_and_ranks & 0xffu) > 1)
            listed[atomicAdd(listed_count, 1u)] = i;
    }
    workgroup_barrier();
    for (uint i = THREAD; i < listed_count; i += GROUP_SIZE)
        refine_node(listed[i]);
}
