// The tree that an update works on. Programs do update with other counts than they built with, and size scratch and
// destination by either. So the tree's size comes from its header, and the room from the smaller of the two.
#ifndef TREE_GLSL
#define TREE_GLSL

// One subgroup may get the whole tree, and lavapipe 22 allows it only so many trips.
#define KEEP_LOOPS false

#include "build/leaf.glsl"
#include "build/write_table.glsl"
#include "hidden/survey.glsl"

// For what prune.glsl may have written earlier in the same dispatch.
layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer NodeQuadsAt { uvec4 quads[2]; };
layout(buffer_reference, buffer_reference_align = 16) coherent buffer LeafTailAt { layout(offset = 48) uvec4 words; };

#define NODE_QUAD(structure, node, index) NodeQuadsAt(coppice_node_address(structure, node)).quads[index]
#define LEAF_TAIL(structure, block) LeafTailAt(coppice_block(structure, block)).words

CoppiceHeader tree;

// Returns whether there is work to do: a build's own refit is only for hidden instances.
bool select_update(const uvec2 builds)
{
    select_build(builds, gl_WorkGroupID.y);
    tree = CoppiceHeaderAt(build.source).header;
    // An update with no geometries has no type.
    if (build.geometry_type != tree.geometry_type)
        build.geometry_count = build.primitive_count = 0u;
    build.geometry_type = tree.geometry_type;
    return build.survey_parts == 0u || ANY_HIDDEN != 0u;
}

bool outgrows_destination()
{
    return build.source != build.destination && tree.block_count > build.destination_blocks;
}

bool outgrows_scratch()
{
    return tree.leaf_count + tree.node_count > build.refit_box_count;
}

// In a dispatch after the leaves', a tree that outgrew the destination has been pruned into it.
void follow_pruning()
{
    if (outgrows_destination()) {
        build.source = build.destination;
        tree = CoppiceHeaderAt(build.source).header;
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

Source load_source(const uvec2 structure, const uint block)
{
    const uvec4 words = LEAF_TAIL(structure, block);
    return build.geometry_type == COPPICE_INSTANCES ? Source(0u, words.z & 0xffffffu, 0u) : Source(words.y, words.z, words.x & PAIRING_FLAGS);
}

// The geometry if it was given, and otherwise one that is safe to load.
uint given_geometry(const Source source)
{
    return source.geometry < build.geometry_count ? source.geometry : 0u;
}

// Which of all the primitives given a leaf's first is, or NONE.
uint given_index(const Source source)
{
    const GeometryRecord geometry = GEOMETRY(given_geometry(source));
    const bool given = source.geometry < build.geometry_count && source.primitive < geometry.primitive_count;
    return given ? geometry.first_primitive + source.primitive : NONE;
}

// A leaf that no ray hits, which decodes as inactive, and which an update with the full counts can fill again.
void store_blank_leaf(const uint block, const Source source)
{
    CoppiceLeafAt at = CoppiceLeafAt(coppice_block(build.destination, block));
    at.words[0] = uvec4(NONE); // a NaN
    at.words[1] = floatBitsToUint(NOWHERE.yyyy);
    at.words[2] = floatBitsToUint(NOWHERE.zzzz);
    const bool is_box = build.geometry_type == COPPICE_BOXES, paired = (source.pairing & COPPICE_LEAF_PAIR) != 0u;
    LEAF_TAIL(build.destination, block) = uvec4(is_box ? COPPICE_LEAF_BOX : source.pairing, source.geometry, source.primitive,
                                                build.geometry_type == COPPICE_TRIANGLES ? source.primitive + uint(paired) : 0u);
}

// The dispatch was sized by the update's counts, so a workgroup may have several tiles of the tree.
struct Share {
    uint first;
    uint stride;
};

Share own_tiles()
{
    return Share(group_index() * TILE, gl_NumWorkGroups.x * gl_NumWorkGroups.z * TILE);
}

// A workgroup may be wider than a tile.
uint first_item(const Share share)
{
    return THREAD < TILE ? share.first + THREAD : NONE;
}

uint next_item(const Share share, const uint item)
{
    return item % TILE + GROUP_SIZE < TILE ? item + GROUP_SIZE : item - item % TILE + share.stride + THREAD;
}

#endif
