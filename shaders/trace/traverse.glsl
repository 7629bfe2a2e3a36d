// Traversing the nodes, and into and out of instances.
#ifndef COPPICE_TRAVERSE_GLSL
#define COPPICE_TRAVERSE_GLSL

#include "../trace/aabb.glsl"
#include "../trace/state.glsl"

#define QUERY coppice_queries[q]
#define STACK coppice_stacks[q]

bool coppice_is_empty(const uvec2 group)
{
    return (group.y & 0xffu) == 0u;
}

// Moves bit i to bit i ^ octant, in the first byte and in the third.
uint coppice_order_by_octant(uint slots, const uint octant)
{
    slots = (slots * 0x101u) >> (octant & 4u);
    slots = ((slots << (octant & 2u)) & 0xcc00ccu) | ((slots >> (octant & 2u)) & 0x330033u);
    return ((slots << (octant & 1u)) & 0xaa00aau) | ((slots >> (octant & 1u)) & 0x550055u);
}

uint coppice_stack_entry(const uint q, const uint depth)
{
    return min(depth, COPPICE_STACK_DEPTH) + (QUERY.instance_block == 0u ? COPPICE_STACK_DEPTH + 1u : 0u);
}

void coppice_finish(const uint q)
{
    QUERY.queued_leaves.y = QUERY.nodes.y = QUERY.leaves.y = QUERY.depth = 0u;
    QUERY.instance_flags = COPPICE_LAST_INSTANCE;
}

// Tests the nearest node of the group, whose children become the group of nodes and the backlog.
void coppice_visit_node(const uint q)
{
    const uint nearest = findMSB(QUERY.nodes.y & 0xffu);
    const uint index = QUERY.nodes.x + coppice_rank(QUERY.nodes.y, nearest ^ coppice_octant(QUERY.ray));
    const CoppiceNode node = coppice_load_node(QUERY.structure, index);

    // Beyond the stack's end each level is only counted, and the cursor follows us down.
    const uvec2 rest = uvec2(QUERY.nodes.x, QUERY.nodes.y ^ (1u << nearest));
    const bool full = QUERY.depth >= COPPICE_STACK_DEPTH;
    if (full || !coppice_is_empty(rest)) {
        COPPICE_STACKED_GROUP(q, coppice_stack_entry(q, QUERY.depth)) = uvec2(full ? index : rest.x, rest.y);
        QUERY.depth++;
    }

    const uint hits = coppice_test_node(node, QUERY.ray, QUERY.tmin, QUERY.tmax);
    const uint ranks = node.node_slots_and_ranks & ~0xffu;
    const uint slots = coppice_order_by_octant(
        (hits & node.node_slots_and_ranks) | ((hits & node.leaf_slots_and_scales) << 16), coppice_octant(QUERY.ray));
    QUERY.nodes = uvec2(node.first_node, ranks | (slots & 0xffu));
    QUERY.queued_leaves = uvec2(node.first_leaf_block, ranks | (slots >> 16));
}

// Takes the nearest leaf out of the group. Returns its block, and the bit that it had there.
uint coppice_take_leaf(const uint q, out uint bit)
{
    const uint nearest = findMSB(QUERY.leaves.y & 0xffu);
    const uint block = QUERY.leaves.x + coppice_rank(QUERY.leaves.y, nearest ^ coppice_octant(QUERY.ray));
    bit = 1u << nearest;
    QUERY.leaves.y ^= bit;
    return block;
}

void coppice_advance_leaves(const uint q)
{
    if (coppice_is_empty(QUERY.leaves)) {
        QUERY.leaves = QUERY.queued_leaves;
        QUERY.queued_leaves.y = 0u;
    }
}

// Pops the group that was last pushed. One that was only counted is found again from the cursor's
// parent, as all of the cursor's farther siblings.
void coppice_pop_stack(const uint q)
{
    const uint entry = coppice_stack_entry(q, --QUERY.depth);
    QUERY.nodes = COPPICE_STACKED_GROUP(q, entry);
    [[dont_flatten]] if (QUERY.depth >= COPPICE_STACK_DEPTH) {
        const uint parent = coppice_load_node(QUERY.structure, QUERY.nodes.x).parent;
        const CoppiceNode node = coppice_load_node(QUERY.structure, parent >> 3);
        const uint siblings = coppice_order_by_octant(node.node_slots_and_ranks & 0xffu, coppice_octant(QUERY.ray));
        const uint farther = (1u << ((parent & 7u) ^ coppice_octant(QUERY.ray))) - 1u;
        QUERY.nodes = uvec2(node.first_node, (node.node_slots_and_ranks & ~0xffu) | (siblings & farther));
        COPPICE_STACKED_GROUP(q, entry).x = parent >> 3;
    }
}

vec3 coppice_transform(const vec4 rows[3], const vec4 v)
{
    return vec3(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v));
}

// An opened instance is stale once its BLAS has been rebuilt or overwritten. A ray skips its leaves, and
// afterwards traverses the plain TLAS for the stale instances alone. So it enters each of them once, at the root.
bool coppice_is_entered_from_this_tlas(const uint q, const CoppiceInstanceLeaf leaf, const uint progress)
{
    const uint first_block = CoppiceHeaderAt(QUERY.structure).header.reserved[0];
    const uint opened = coppice_opened_stamp(QUERY.structure, first_block, leaf.index_and_mask & 0xffffffu).stamp;
    const uint current = coppice_stamp(leaf.structure);
    const bool stale = opened != current && opened != 0u;
    if (stale)
        STACK[COPPICE_STALE].y = progress | COPPICE_MET_STALE;
    return stale == (progress > COPPICE_MET_STALE);
}

// Begins the ray's TLAS, or after that its plain TLAS if the ray has met a stale instance, or else ends the traversal.
void coppice_next_tlas(const uint q)
{
    const bool is_first = QUERY.instance_flags == COPPICE_BEFORE_TLAS;
    QUERY.instance_flags = COPPICE_LAST_INSTANCE;
    [[dont_flatten]] if (is_first || STACK[COPPICE_STALE].y == COPPICE_MET_STALE) {
        CoppiceHeaderAt at = CoppiceHeaderAt(QUERY.structure);
        const uint plain_block = at.header.plain_block, block = is_first ? 0u : plain_block;
        const uint skips_root = uint(at.header.leaf_count == 1u && is_first); // one child is not worth a step
        QUERY.nodes = uvec2(0u, 1u - skips_root);
        QUERY.leaves = uvec2(at.header.first_leaf_block, skips_root);
        QUERY.ray.bits = plain_block != 0u ? COPPICE_IN_REBRAIDED_TLAS : 0u;
        QUERY.structure = coppice_block(QUERY.structure, block);
        QUERY.instance_flags = 0u;
        STACK[COPPICE_STALE].y = block << 1;
    }
}

// Enters the instance of the TLAS's nearest leaf, if the ray can see it, and takes the world ray into its space.
void coppice_visit_instance(const uint q, inout vec3 origin, inout vec3 direction)
{
    uint bit;
    const uint block = coppice_take_leaf(q, bit);
    const CoppiceInstanceLeaf leaf = coppice_as_instance(coppice_load_leaf(QUERY.structure, block));
    const uint entry = leaf.flags_and_entry >> 4, progress = STACK[COPPICE_STALE].y;
    bool enters = ((leaf.index_and_mask >> 24) & STACK[COPPICE_DEPTH_AND_MASK].y) != 0u;
    if (enters && (entry | progress) != 0u)
        enters = coppice_is_entered_from_this_tlas(q, leaf, progress);
    if (!enters)
        return;
    const bool is_last = (((QUERY.nodes.y | QUERY.leaves.y) & 0xffu) | QUERY.depth | progress) == 0u;
    [[dont_flatten]] if (!is_last) {
        STACK[COPPICE_TLAS_STATE] = QUERY.nodes;
        STACK[COPPICE_TLAS_STATE + 1u] = QUERY.leaves;
        STACK[COPPICE_DEPTH_AND_MASK].x = (QUERY.depth << 4) | (QUERY.ray.bits & 0xfu);
    }

    origin = coppice_transform(leaf.world_to_object, vec4(origin, 1.0));
    direction = coppice_transform(leaf.world_to_object, vec4(direction, 0.0));
    QUERY.structure = leaf.structure;
    QUERY.instance_block = block + (progress >> 1);
    QUERY.instance_flags = (leaf.flags_and_entry & 0xfu) | (is_last ? COPPICE_LAST_INSTANCE : 0u);

    const uint is_leaf = entry / COPPICE_ENTRY_LEAF;
    QUERY.nodes = uvec2(entry, 1u - is_leaf);
    QUERY.leaves = uvec2(entry - COPPICE_ENTRY_LEAF, is_leaf);
    QUERY.depth = 0u;
}

void coppice_leave_instance(const uint q)
{
    QUERY.structure = coppice_block(coppice_tlas(q), STACK[COPPICE_STALE].y >> 1);
    QUERY.instance_block = 0u;
    QUERY.nodes = STACK[COPPICE_TLAS_STATE];
    QUERY.leaves = STACK[COPPICE_TLAS_STATE + 1u];
    QUERY.ray.bits = STACK[COPPICE_DEPTH_AND_MASK].x;
    QUERY.depth = QUERY.ray.bits >> 4;
}

#undef QUERY
#undef STACK

#endif
