// Tallies, by area, the leaves that opening each instance would add. As evidence of overlap, it counts how
// often the centre of a sampled leaf lies in the box of another instance. A whole instance counts by how much opening it promises.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/rebraid.glsl"

shared uvec4 probes[PROBES]; // a centre, and its instance

// Turned into the world, the boxes of large flat children can be far looser than their node's was. Opening is
// worth it while their areas add up to less than SPREAD times the node's. A leaf counts for more, since a ray
// then enters the instance for that one test.
const float SPREAD = 2.3, LEAF_WEIGHT = 1.5;

// Returns the leaves that opening would add.
uint weigh(const uvec2 source, const Box box, const float scene_area, out uint bin, out float promise)
{
    const CoppiceInstance instance = load_instance(GEOMETRY(0u), source.x);
    const bool can_open = source.y < COPPICE_ENTRY_LEAF && CoppiceHeaderAt(instance.structure).header.block_count < COPPICE_ENTRY_LEAF;
    const CoppiceNode node = coppice_load_node(instance.structure, can_open ? source.y : 0u);
    const uint slots = occupied_slots(node), children = bitCount(slots);
    float areas = 0.0;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const float weight = (node.leaf_slots_and_scales >> slot & 1u) != 0u ? LEAF_WEIGHT : 1.0;
        areas += (slots >> slot & 1u) != 0u ? weight * area(instanced_child_box(instance, node, slot)) : 0.0;
    }
    promise = areas < SPREAD * area(box) ? SPREAD - areas / area(box) : 0.0;

    // A root left whole among opened ones would be entered first by most rays, so it gets what room remains.
    const bool worth_it = promise > 0.0;
    bin = bin_of(worth_it ? area(box) / scene_area : 0.0, 2u);
    return can_open && children > 1u && (worth_it || source.y == 0u) ? children - 1u : 0u;
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (build.role != ROLE_OPENED)
        return;
    // A round that opened nothing was the last.
    const uint leaf_count = TOTALS.leaf_count, probe_total = probe_count(leaf_count);
    const bool settled = round > 0u && TALLY(max(round, 1u) - 1u).leaf_count == leaf_count;
    const Span tile = tile_of(settled ? 0u : leaf_count);
    if (tile.begin >= tile.end && group_index() != 0u)
        return;

    for (uint i = THREAD; i < probe_total; i += GROUP_SIZE) {
        uvec2 source;
        const vec3 point = centre(load_box(sampled_leaf(i, probe_total, leaf_count), source));
        probes[i] = uvec4(floatBitsToUint(point), source.x);
    }
    begin_tally();

    const float scene_area = area(scene_box());
    uint overlaps = 0u;
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 source;
        const Box box = load_box(leaf, source);
        uint held = 0u;
        for (uint i = 0u; i < probe_total; i++)
            held += uint(probes[i].w != source.x && contains(box, uintBitsToFloat(probes[i].xyz)));

        uint bin;
        float promise;
        const uint gained = weigh(source, box, scene_area, bin, promise);
        overlaps += uint(float(held * OVERLAP_UNIT) * (round == 0u ? promise : 1.0));
        atomicAdd(own_bins[bin], gained);
        BIN(leaf) = gained != 0u ? bin : NONE;
    }
    end_tally(round, leaf_count, uvec2(overlaps, 0u));
}
