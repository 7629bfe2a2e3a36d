// The BVH that an update works on. Programs do update with other counts than they built with, and size scratch and
// destination by either. So the BVH's size comes from its header, and the room from the smaller of the two.
#ifndef BVH_GLSL
#define BVH_GLSL

// One subgroup may get the whole BVH, and lavapipe 22 allows it only so many iterations.
#define KEEP_LOOPS false

#include "build/leaf.glsl"
#include "build/write_table.glsl"

// For what prune.glsl may have written earlier in the same dispatch.
layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer NodeQuadsAt { uvec4 quads[2]; };
layout(buffer_reference, buffer_reference_align = 16) coherent buffer LeafTailAt { layout(offset = 48) uvec4 words; };

#define NODE_QUAD(structure, node, index) NodeQuadsAt(coppice_node_address(structure, node)).quads[index]
#define LEAF_TAIL(structure, block) LeafTailAt(coppice_block(structure, block)).words

CoppiceHeader bvh;

void select_update(const uvec2 builds)
{
    select_build(builds, gl_WorkGroupID.y);
    bvh = CoppiceHeaderAt(build.source).header;
    // An update with no geometries has no type.
    if (build.geometry_type != bvh.geometry_type)
        build.geometry_count = build.primitive_count = 0u;
    build.geometry_type = bvh.geometry_type;
}

bool exceeds_destination()
{
    return build.source != build.destination && bvh.block_count > build.destination_blocks;
}

bool exceeds_scratch()
{
    return bvh.leaf_count + bvh.node_count > build.max_leaves + build.max_nodes;
}

// In a dispatch after the leaves', a BVH that exceeded the destination has been pruned into it.
void select_pruned_bvh()
{
    if (exceeds_destination()) {
        build.source = build.destination;
        bvh = CoppiceHeaderAt(build.source).header;
    }
}

struct Links {
    uint leaf_slots;
    uint first_node;
    uint first_leaf_block;
    uint node_slots_and_ranks;
    uint parent;
};

Links load_links(const uint node)
{
    const uvec4 links = NODE_QUAD(build.source, node, 1u);
    return Links(NODE_QUAD(build.source, node, 0u).w & 0xffu, links.x, links.y, links.z, links.w);
}

uvec4 pack_links(const Links links)
{
    return uvec4(links.first_node, links.first_leaf_block, links.node_slots_and_ranks, links.parent);
}

bool has_slot(const uint slots, const uint slot)
{
    return ((slots >> slot) & 1u) != 0u;
}

bool has_child(const Links links, const uint slot)
{
    return has_slot(links.leaf_slots | links.node_slots_and_ranks, slot);
}

bool has_only_leaves(const Links links)
{
    return (links.node_slots_and_ranks & 0xffu) == 0u;
}

LeafSource load_source(const uvec2 structure, const uint block)
{
    const uvec4 words = LEAF_TAIL(structure, block);
    return build.geometry_type == COPPICE_INSTANCES ? LeafSource(0u, words.z & 0xffffffu, 0u)
                                                    : LeafSource(words.y, words.z, words.x & PAIRING_FLAGS);
}

// The geometry if it was given, and otherwise one that is safe to load.
uint given_geometry(const LeafSource source)
{
    return source.geometry < build.geometry_count ? source.geometry : 0u;
}

// Which of all the primitives given a leaf's first is, or NONE.
uint given_index(const GeometryRecord geometry, const LeafSource source)
{
    const bool given = source.geometry < build.geometry_count && source.primitive < geometry.primitive_count;
    return given ? geometry.first_primitive + source.primitive : NONE;
}

uint given_index(const LeafSource source)
{
    return given_index(GEOMETRY(given_geometry(source)), source);
}

// A leaf that no ray hits, which decodes as inactive, and which an update with the full counts can fill again.
CoppiceLeaf blank_leaf(const LeafSource source)
{
    const bool is_aabb = build.geometry_type == COPPICE_BOXES, paired = (source.pairing & COPPICE_LEAF_PAIR) != 0u;
    const vec4 nan = uintBitsToFloat(uvec4(NONE));
    return CoppiceLeaf(vec4[](nan, UNREACHABLE_POINT.yyyy, UNREACHABLE_POINT.zzzz),
                       is_aabb ? COPPICE_LEAF_BOX : source.pairing, source.geometry, source.primitive,
                       build.geometry_type == COPPICE_TRIANGLES ? source.primitive + uint(paired) : 0u);
}

// The dispatch was sized by the update's counts, so a workgroup may have several tiles of the BVH.
struct TileSequence {
    uint first;
    uint stride;
};

TileSequence own_tiles()
{
    return TileSequence(group_index() * TILE, gl_NumWorkGroups.x * gl_NumWorkGroups.z * TILE);
}

// A workgroup may be wider than a tile.
uint first_item(const TileSequence tiles)
{
    return THREAD < TILE ? tiles.first + THREAD : NONE;
}

// NONE stays NONE, so a lane may go on with its subgroup.
uint next_item(const TileSequence tiles, const uint item)
{
    if (item == NONE)
        return NONE;
    return item % TILE + GROUP_SIZE < TILE ? item + GROUP_SIZE : item - item % TILE + tiles.stride + THREAD;
}

#endif
