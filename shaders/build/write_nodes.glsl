// Stores the wide nodes, and notes the source of each leaf before the leaves overwrite the binary tree.
#ifndef WRITE_NODES_GLSL
#define WRITE_NODES_GLSL

#include "build/destination.glsl"
#include "build/slots.glsl"

// No ray needs to find anything beyond this corner.
vec3 visible_corner()
{
    const uvec3 high = uvec3(TOTALS.visible_high[0], TOTALS.visible_high[1], TOTALS.visible_high[2]);
    return build.instance_bounds_parts != 0u ? from_ordered(high) : vec3(MAX_COORDINATE);
}

Aabb clip_to_corner(const Aabb aabb, const vec3 corner)
{
    return any(greaterThan(aabb.low, corner)) ? EMPTY_AABB : Aabb(aabb.low, min(aabb.high, corner));
}

void write_node(const uint index, const CoppiceHeader header, const vec3 corner)
{
    const OutputChildren outputs = load_output_children(OUTPUT_ID(false, index), header.leaf_count);
    const uvec2 indices = uvec2(outputs.first_node, outputs.first_leaf);
    const uint node_count = outputs.node_count, width = outputs.width;

    // An empty slot loads the node's own AABB, so that no load waits behind a branch. They shift in from the end.
    const uint LAST = COPPICE_WIDTH - 1u;
    Aabb children[COPPICE_WIDTH];
    uvec2 sources[COPPICE_WIDTH];
    [[unroll]] for (uint child = 0u; child < trip_count(COPPICE_WIDTH); child++) {
        const bool is_leaf = child >= node_count && child < width;
        const uint output_index =
            is_leaf ? indices.y + child - node_count : (child < width ? indices.x + child : index);
        [[unroll]] for (uint i = 0u; i < LAST; i++) {
            children[i] = children[i + 1u];
            sources[i] = sources[i + 1u];
        }
        const Aabb aabb = load_aabb(OUTPUT_ID(is_leaf, output_index), sources[LAST]);
        children[LAST] = child < width ? aabb : EMPTY_AABB;
    }

    const vec3 middle = centre(union_of(children));
    vec3 offsets[COPPICE_WIDTH];
    [[unroll]] for (uint child = 0u; child < COPPICE_WIDTH; child++) {
        offsets[child] = child < width ? centre(children[child]) - middle : vec3(0.0);
        children[child] = clip_to_corner(children[child], corner);
        if (child >= node_count && child < width)
            store_output_source(indices.y + child - node_count, sources[child]);
    }
    store_in_slots(index, outputs, quantise(children), offsets);
    OUTPUT_NODE(index).firsts = uvec2(indices.x, header.first_leaf_block + indices.y);
    if (index == 0u)
        OUTPUT_NODE(index).parent = NONE;
}

void write_nodes(const Span span, const CoppiceHeader header)
{
    const vec3 corner = visible_corner();
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE)
        write_node(i, header, corner);
}

#endif
