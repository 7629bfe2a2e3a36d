// What the collapse leaves for the steps that write the BVH, in memory that the nodes do not overwrite.
#ifndef OUTPUTS_GLSL
#define OUTPUTS_GLSL

#include "build/scratch.glsl"
#include "coppice/format.h"

layout(buffer_reference, buffer_reference_align = 4) COHERENT buffer OutputAt { uint word; };

#define OUTPUT(i) OutputAt(coppice_element(build.outputs, i, 4u)).word
// The node id of each wide node or leaf, by its output index. A leaf's is replaced with its source once it is read.
#define OUTPUT_ID(is_leaf, i) OUTPUT(((is_leaf) ? build.max_nodes : 0u) + (i))
#define SECOND_SOURCE_WORD(i) OUTPUT(build.max_nodes + (has_long_sources() ? build.max_leaves : 0u) + (i))

// A wide node's children, which are numbered nodes first.
struct OutputChildren {
    uint first_node;
    uint first_leaf;
    uint node_count;
    uint width;
};

// Into the two words of the node's AABB. There are fewer than 2^29 leaves, and 4/7 as many nodes.
void store_output_children(const uint node_id, const OutputChildren children)
{
    AABB(node_id).low.w = children.first_node * (COPPICE_WIDTH + 1u) + children.node_count;
    AABB(node_id).high.w = children.first_leaf * COPPICE_WIDTH + (children.width - 1u) % COPPICE_WIDTH;
}

// Only the BVH's count of leaves tells an empty root from a full one.
OutputChildren load_output_children(const uint node_id, const uint leaf_count)
{
    const uvec2 words = uvec2(AABB(node_id).low.w, AABB(node_id).high.w);
    return OutputChildren(words.x / (COPPICE_WIDTH + 1u), words.y / COPPICE_WIDTH, words.x % (COPPICE_WIDTH + 1u),
                          min(words.y % COPPICE_WIDTH + 1u, leaf_count));
}

bool has_long_sources()
{
    return HAS_LONG_SOURCES(build.role, build.geometry_count, build.max_leaves);
}

// A short source is the pairing flags, above the geometry, above these bits of the primitive. See pack_source.
int primitive_bits()
{
    return findMSB(build.max_leaves) + 1;
}

void store_output_source(const uint i, const uvec2 source)
{
    const uint short_source =
        source.x | ((source.y & 0xffffffu) << primitive_bits()) | ((source.y >> 24) << SHORT_SOURCE_BITS);
    OUTPUT_ID(true, i) = has_long_sources() ? source.x : short_source;
    if (has_long_sources())
        SECOND_SOURCE_WORD(i) = source.y;
}

uvec2 load_output_source(const uint i)
{
    const uint word = OUTPUT_ID(true, i), indices = bitfieldExtract(word, 0, int(SHORT_SOURCE_BITS));
    if (has_long_sources())
        return uvec2(word, SECOND_SOURCE_WORD(i));
    return uvec2(bitfieldExtract(word, 0, primitive_bits()),
                 (indices >> primitive_bits()) | ((word >> SHORT_SOURCE_BITS) << 24));
}

#endif
