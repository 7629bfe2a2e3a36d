// Tallies, by area, the leaves that opening each instance would add. As evidence of overlap, it counts how
// often the centre of a sampled leaf lies in the box of another instance.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/rebraid.glsl"

shared uvec4 probes[PROBES]; // a centre, and its instance

uint leaves_gained(const uvec2 source)
{
    const uvec2 structure = load_instance(GEOMETRY(0u), source.x).structure;
    const bool can_open = source.y < COPPICE_ENTRY_LEAF && CoppiceHeaderAt(structure).header.block_count < COPPICE_ENTRY_LEAF;
    const uint children = bitCount(occupied_slots(coppice_load_node(structure, can_open ? source.y : 0u)));
    return can_open && children > 1u ? children - 1u : 0u;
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
        for (uint i = 0u; i < probe_total; i++)
            overlaps += uint(probes[i].w != source.x && contains(box, uintBitsToFloat(probes[i].xyz)));

        const uint gained = leaves_gained(source), bin = bin_of(area(box) / scene_area, 2u);
        atomicAdd(own_bins[bin], gained);
        BIN(leaf) = gained != 0u ? bin : NONE;
    }
    end_tally(round, leaf_count, uvec2(overlaps, 0u));
}
