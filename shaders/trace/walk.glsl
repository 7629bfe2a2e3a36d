// Moving through the nodes, and into and out of instances.
#ifndef COPPICE_WALK_GLSL
#define COPPICE_WALK_GLSL

#include "../trace/box.glsl"
#include "../trace/state.glsl"

#define QUERY coppice_queries[q]
#define STACK coppice_stacks[q]

bool coppice_is_empty(const uvec2 group)
{
    return (group.y & 0xffu) == 0u;
}

// Moves bit i to bit i ^ octant, in the first byte and in the third.
uint coppice_by_distance(uint slots, const uint octant)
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
    QUERY.backlog.y = QUERY.nodes.y = QUERY.leaves.y = QUERY.depth = QUERY.instance_block = 0u;
    STACK[COPPICE_STALE].y = 0u;
}

// Tests the nearest node of the group, whose children become the group of nodes and the backlog.
void coppice_descend(const uint q)
{
    const uint nearest = findMSB(QUERY.nodes.y & 0xffu);
    const uint index = QUERY.nodes.x + coppice_rank(QUERY.nodes.y, nearest ^ coppice_octant(QUERY.ray));
    const CoppiceNode node = coppice_load_node(QUERY.structure, index);

    // Beyond the stack's end each level is only counted, and the cursor follows us down.
    const uvec2 rest = uvec2(QUERY.nodes.x, QUERY.nodes.y ^ (1u << nearest));
    const bool full = QUERY.depth >= COPPICE_STACK_DEPTH;
    if (full || !coppice_is_empty(rest)) {
        STACK[coppice_stack_entry(q, QUERY.depth)] = uvec2(full ? index : rest.x, rest.y);
        QUERY.depth++;
    }

    const uint hits = coppice_test_node(node, QUERY.ray, QUERY.tmin, QUERY.committed.t);
    const uint ranks = node.node_slots_and_ranks & ~0xffu;
    const uint slots = coppice_by_distance((hits & node.node_slots_and_ranks) | ((hits & node.leaf_slots_and_scales) << 16), coppice_octant(QUERY.ray));
    QUERY.nodes = uvec2(node.first_node, ranks | (slots & 0xffu));
    QUERY.backlog = uvec2(node.first_leaf_block, ranks | (slots >> 16));
}

// Takes up the group that was last put aside. One that was only counted is found again from the cursor's
// parent, as all of the cursor's farther siblings.
void coppice_ascend(const uint q)
{
    const uint entry = coppice_stack_entry(q, --QUERY.depth);
    QUERY.nodes = STACK[entry];
    [[dont_flatten]] if (QUERY.depth >= COPPICE_STACK_DEPTH) {
        const uint parent = coppice_load_node(QUERY.structure, QUERY.nodes.x).parent;
        const CoppiceNode node = coppice_load_node(QUERY.structure, parent >> 3);
        const uint siblings = coppice_by_distance(node.node_slots_and_ranks & 0xffu, coppice_octant(QUERY.ray));
        const uint farther = (1u << ((parent & 7u) ^ coppice_octant(QUERY.ray))) - 1u;
        QUERY.nodes = uvec2(node.first_node, (node.node_slots_and_ranks & ~0xffu) | (siblings & farther));
        STACK[entry].x = parent >> 3;
    }
}

vec3 coppice_transform(const vec4 rows[3], const vec4 v)
{
    return vec3(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v));
}

// An opened instance is stale once another tree has been put into its BLAS. A ray passes over its leaves, and
// afterwards walks the plain tree for the stale instances alone. So it enters each of them once, at the root.
bool coppice_is_entered_from_this_tree(const uint q, const CoppiceInstanceLeaf leaf, const uint progress)
{
    const uint first_block = CoppiceHeaderAt(QUERY.structure).header.reserved[0];
    const uint opened = coppice_opened_stamp(QUERY.structure, first_block, leaf.index_and_mask & 0xffffffu).stamp;
    const uint current = coppice_stamp(leaf.structure);
    const bool stale = opened != current && opened != 0u;
    if (stale)
        STACK[COPPICE_STALE].y = progress | COPPICE_MET_STALE;
    return stale == (progress >= COPPICE_IN_PLAIN_TREE);
}

// At the end of a walk. Returns whether another follows.
bool coppice_start_plain_tree(const uint q)
{
    if (STACK[COPPICE_STALE].y != COPPICE_MET_STALE)
        return false;
    const uint plain_block = CoppiceHeaderAt(QUERY.structure).header.plain_block;
    STACK[COPPICE_STALE].y = COPPICE_IN_PLAIN_TREE;
    STACK[COPPICE_TOP] = QUERY.structure = coppice_block(QUERY.structure, plain_block);
    QUERY.committed.instance_block -= QUERY.committed.instance_block != 0u ? plain_block : 0u;
    QUERY.candidate.instance_block = QUERY.candidate.leaf_block = 0u;
    QUERY.nodes = uvec2(0u, 1u);
    return true;
}

void coppice_enter_instance(const uint q, const uint block, const CoppiceInstanceLeaf leaf)
{
    const uint entry = leaf.flags_and_entry >> 4, progress = STACK[COPPICE_STALE].y;
    if (((leaf.index_and_mask >> 24) & QUERY.mask) == 0u)
        return;
    if ((entry | progress) != 0u && !coppice_is_entered_from_this_tree(q, leaf, progress))
        return;
    STACK[COPPICE_BOOKMARK] = QUERY.nodes;
    STACK[COPPICE_BOOKMARK + 1u] = QUERY.leaves;
    STACK[COPPICE_BOOKMARK + 2u].x = QUERY.depth;

    const vec3 direction = coppice_transform(leaf.world_to_object, vec4(coppice_query_world_direction(q), 0.0));
    coppice_aim(QUERY.ray, coppice_transform(leaf.world_to_object, vec4(coppice_query_world_origin(q), 1.0)), direction);
    coppice_shear(QUERY.ray, direction);
    QUERY.structure = leaf.structure;
    QUERY.instance_block = block;
    QUERY.instance_flags = leaf.flags_and_entry;

    const uint is_leaf = entry / COPPICE_ENTRY_LEAF;
    QUERY.nodes = uvec2(entry, 1u - is_leaf);
    QUERY.leaves = uvec2(entry - COPPICE_ENTRY_LEAF, is_leaf);
    QUERY.depth = 0u;
}

void coppice_keep_world_aim(const uint q)
{
    if (COPPICE_KEEPS_AIM) {
        STACK[COPPICE_WORLD_AIM] = floatBitsToUint(QUERY.ray.inverse.xy);
        STACK[COPPICE_WORLD_AIM + 1u] = uvec2(floatBitsToUint(QUERY.ray.inverse.z), QUERY.ray.bits);
    }
}

void coppice_leave_instance(const uint q)
{
    if (COPPICE_KEEPS_AIM) {
        QUERY.ray.origin = coppice_query_world_origin(q);
        QUERY.ray.inverse = uintBitsToFloat(uvec3(STACK[COPPICE_WORLD_AIM], STACK[COPPICE_WORLD_AIM + 1u].x));
        QUERY.ray.bits = STACK[COPPICE_WORLD_AIM + 1u].y;
    } else {
        coppice_aim(QUERY.ray, coppice_query_world_origin(q), coppice_query_world_direction(q));
    }
    QUERY.structure = coppice_top(q);
    QUERY.instance_block = 0u;
    QUERY.nodes = STACK[COPPICE_BOOKMARK];
    QUERY.leaves = STACK[COPPICE_BOOKMARK + 1u];
    QUERY.depth = STACK[COPPICE_BOOKMARK + 2u].x;
}

#undef QUERY
#undef STACK

#endif
