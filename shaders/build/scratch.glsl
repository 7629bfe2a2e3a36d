// A build's working memory. Each array has an element for each leaf that there can be.
//
// In the binary tree a leaf is named by its index in leaf_boxes, and a branch by BRANCH plus its index.
#ifndef SCRATCH_GLSL
#define SCRATCH_GLSL

#include "build/record.glsl"
#include "lib/box.glsl"

const uint BRANCH = 0x80000000u;
const uint MAX_REGIONS = 8u;

layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer Totals {
    uint leaf_count;
    uint node_count;
    uint placed_leaves;
    uint region_count;
    uint bounds[6]; // ordered; low, then high
    Box regions[MAX_REGIONS];
};

// A box and two words. Those of a leaf are its Source; those of a branch, its children.
layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer BoxAt { uvec4 low; uvec4 high; };
// A Morton key from the top of y downwards, and a leaf at the bottom of x.
layout(buffer_reference, buffer_reference_align = 8) COHERENT buffer KeyAt { uvec2 key; };
// Where the two sides of a split meet: the first to arrive leaves its far end.
layout(buffer_reference, buffer_reference_align = 4) COHERENT buffer MeetingAt { uint far_end; };
layout(buffer_reference, buffer_reference_align = 8) COHERENT buffer ClusterAt { uvec2 cluster; };
// See plan.glsl. Once a branch is known to be a wide node, its savings give way to its children's places.
layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer PlanAt { uvec4 plan; };
// A branch's parent, and the branch's budget for each of the parent's.
layout(buffer_reference, buffer_reference_align = 8) COHERENT buffer LinkAt { uvec2 link; };
// What stands at each place among the stored nodes or leaves.
layout(buffer_reference, buffer_reference_align = 4) COHERENT buffer PlaceAt { uint name; };
layout(buffer_reference, buffer_reference_align = 8) COHERENT buffer SourceAt { uvec2 source; };

#define TOTALS Totals(build.totals)
#define BOX(name) BoxAt(coppice_element((name) >= BRANCH ? build.branches : build.leaf_boxes, (name) & ~BRANCH, 32u))
#define KEY(i) KeyAt(coppice_element(build.keys, i, 8u)).key
#define MEETING(i) MeetingAt(coppice_element(build.meetings, i, 4u)).far_end
#define PLAN(name) PlanAt(coppice_element(build.plans, (name) & ~BRANCH, 16u)).plan
#define LINK(name) LinkAt(coppice_element(build.links, (name) & ~BRANCH, 8u)).link

// These move into arrays that are done with: after the sort, after clustering, and after the collapse.
#define CLUSTER(i) ClusterAt(coppice_element(build.spare_keys, i, 8u)).cluster
#define PLACE(is_leaf, i) PlaceAt(coppice_element((is_leaf) ? build.keys : build.meetings, i, 4u)).name
#define NODE_PLACE(i) PLACE(false, i)
#define SOURCE(i) SourceAt(coppice_element(build.spare_keys, i, 8u)).source

// The bits of a key's x that so many passes of the sort leave to the leaf.
uint leaf_bits_for(const uint passes)
{
    return passes > 4u ? 0x00ffffffu : 0xffffffffu;
}

Box load_box(const uint name, out uvec2 words)
{
    BoxAt at = BOX(name);
    const uvec4 low = at.low, high = at.high;
    words = uvec2(low.w, high.w);
    return Box(uintBitsToFloat(low.xyz), uintBitsToFloat(high.xyz));
}

Box load_box(const uint name)
{
    uvec2 words;
    return load_box(name, words);
}

void store_box(const uint name, const Box box, const uvec2 words)
{
    BoxAt at = BOX(name);
    at.low = uvec4(floatBitsToUint(box.low), words.x);
    at.high = uvec4(floatBitsToUint(box.high), words.y);
}

Box scene_box()
{
    Totals totals = TOTALS;
    return Box(from_ordered(uvec3(totals.bounds[0], totals.bounds[1], totals.bounds[2])),
               from_ordered(uvec3(totals.bounds[3], totals.bounds[4], totals.bounds[5])));
}

// Sample `i` of `count`: one leaf from each stretch, but not the same one, lest a pattern in the scene fool us.
uint sampled_leaf(const uint i, const uint count, const uint leaf_count)
{
    const uint stretch = leaf_count / count;
    return i * stretch + ((i * 0x9e3779b9u) >> 8) % stretch;
}

// By one thread.
void reset_totals()
{
    TOTALS.leaf_count = 0u;
    TOTALS.node_count = 1u;
    TOTALS.placed_leaves = 0u;
    [[unroll]] for (uint i = 0u; i < 6u; i++)
        TOTALS.bounds[i] = i < 3u ? ~0u : 0u;
}

#endif
