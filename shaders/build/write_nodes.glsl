// Stores the wide nodes, and notes the source of each leaf before the leaves overwrite the binary tree.
#ifndef WRITE_NODES_GLSL
#define WRITE_NODES_GLSL

#include "build/place.glsl"
#include "lib/node.glsl"

// A node writes its children's parent words, so its own links are stored around that word.
layout(buffer_reference, buffer_reference_align = 16) buffer NodeLinksAt {
    layout(offset = 16) uvec2 firsts;
    uint node_slots_and_ranks;
    uint parent;
};

// Swaps children between slots while that moves them towards the corners that their slots stand for.
void sort_into_octants(inout vec3 offsets[COPPICE_WIDTH], inout uint order[COPPICE_WIDTH])
{
    [[dont_unroll]] for (uint round = 0u; round < 2u; round++) {
        [[unroll]] for (uint axes = COPPICE_WIDTH - 1u; axes > 0u; axes--) {
            [[unroll]] for (uint i = 0u; i < COPPICE_WIDTH; i++) {
                const uint j = i ^ axes;
                if (j < i)
                    continue;
                const vec3 a = offsets[i], b = offsets[j];
                const uvec2 pair = uvec2(order[i], order[j]);
                float gain = 0.0;
                [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
                    if ((axes >> axis & 1u) != 0u)
                        gain += (j >> axis & 1u) != 0u ? a[axis] - b[axis] : b[axis] - a[axis];
                }
                const bool swap = gain > 0.0;
                offsets[i] = swap ? b : a;
                offsets[j] = swap ? a : b;
                order[i] = swap ? pair.y : pair.x;
                order[j] = swap ? pair.x : pair.y;
            }
        }
    }
}

// Children are numbered nodes first. `places` is what the collapse left in the node's plan.
uint child_name(const uvec4 places, const uint child)
{
    return child < places.z ? NODE_PLACE(places.x + child) : LEAF_PLACE(places.y + child - places.z);
}

void write_node(const uint index, const uint leaf_block)
{
    const uint name = NODE_PLACE(index);
    const uvec4 places = PLAN(name);
    const uint node_count = places.z, width = places.w;

    // Empty slots load the node's own box: the loads need no branches, and their offsets come out as zero.
    const vec3 middle = centre(load_box(name));
    vec3 offsets[COPPICE_WIDTH];
    uint order[COPPICE_WIDTH];
    [[unroll]] for (uint child = 0u; child < COPPICE_WIDTH; child++) {
        offsets[child] = centre(load_box(child < width ? child_name(places, child) : name)) - middle;
        order[child] = child;
    }
    sort_into_octants(offsets, order);

    Box boxes[COPPICE_WIDTH];
    uvec2 sources[COPPICE_WIDTH];
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        boxes[slot] = load_box(order[slot] < width ? child_name(places, order[slot]) : name, sources[slot]);
        if (order[slot] >= width)
            boxes[slot] = EMPTY_BOX;
    }

    uint leaf_slots = 0u, node_slots_and_ranks = 0u;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const uint child = order[slot];
        if (child < node_count) {
            node_slots_and_ranks |= 1u << slot | child << 8u + 3u * slot;
            NodeLinksAt(coppice_node_address(build.destination, places.x + child)).parent = index << 3 | slot;
        } else if (child < width) {
            leaf_slots |= 1u << slot;
            node_slots_and_ranks |= child - node_count << 8u + 3u * slot;
            SOURCE(places.y + child - node_count) = sources[slot];
        }
    }

    const uvec2 address = coppice_node_address(build.destination, index);
    store_node_boxes(CoppiceNodeAt(address), boxes, leaf_slots);
    NodeLinksAt(address).firsts = uvec2(places.x, leaf_block + places.y);
    NodeLinksAt(address).node_slots_and_ranks = node_slots_and_ranks;
    if (index == 0u)
        NodeLinksAt(address).parent = NONE;
}

void write_nodes(const Span span, const CoppiceHeader header)
{
    for (uint i = span.begin + THREAD; i < span.end; i += GROUP_SIZE)
        write_node(i, header.first_leaf_block);
}

#endif
