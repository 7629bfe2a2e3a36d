// Tallies, by area, the leaves that opening each instance would add. As evidence of overlap, it counts how
// often the centre of a sampled leaf lies in the box of another instance. A whole instance counts by how much
// opening it promises.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/rebraid.glsl"

shared uvec4 probes[PROBES]; // a centre, and its instance

// Turned into the world, the boxes of large flat children can be far looser than their node's was. Opening is
// worth it while their areas add up to less than SPREAD times the node's. A leaf counts for more, since a ray
// then enters the instance for that one test.
const float SPREAD = 2.3, LEAF_WEIGHT = 1.5;

// Walls seldom show among a root's children, so a whole instance is judged by the level below them.
const float SECOND_SPREAD = 3.5;

float children_area(const CoppiceInstance instance, const CoppiceNode node)
{
    float areas = 0.0;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const float weight = ((node.leaf_slots_and_scales >> slot) & 1u) != 0u ? LEAF_WEIGHT : 1.0;
        areas += ((occupied_slots(node) >> slot) & 1u) != 0u ? weight * area(instanced_child_box(instance, node, slot)) : 0.0;
    }
    return areas;
}

// Where the axes nearly lie in a plane, the inverse matrix errs by more than the boxes allow for, and rays would
// slip between those of the opened leaves.
bool is_sheared_flat(mat3 axes)
{
    [[unroll]] for (uint i = 0u; i < 3u; i++)
        axes[i] /= coppice_max3(abs(axes[i]));
    return !(abs(determinant(axes)) > 1.0 / 16.0);
}

// An update could move a BLAS's primitives out of the opened leaves' boxes, where no ray would notice. Without a
// stamp, no ray would notice a rebuild.
bool can_open(const CoppiceInstance instance)
{
    const CoppiceHeader blas = CoppiceHeaderAt(instance.structure).header;
    const uint stamp = coppice_stamp(instance.structure);
    return blas.block_count < COPPICE_ENTRY_LEAF && (blas.build_flags & BUILD_ALLOW_UPDATE) == 0u && stamp != 0u &&
           !is_sheared_flat(mat3(coppice_matrix(instance.object_to_world)));
}

// How far a whole instance stays within SECOND_SPREAD. A leaf of the root is held to SPREAD.
float promise(const CoppiceInstance instance, const Box box)
{
    const CoppiceNode root = coppice_load_node(instance.structure, 0u);
    float areas = 0.0;
    for (uint slots = can_open(instance) ? occupied_slots(root) : 0u; slots != 0u; slots &= slots - 1u) {
        const uint slot = findLSB(slots), entry = child_entry(root, slot);
        if (is_node(entry))
            areas += children_area(instance, coppice_load_node(instance.structure, node_of(entry)));
        else
            areas += SECOND_SPREAD / SPREAD * LEAF_WEIGHT * area(instanced_child_box(instance, root, slot));
    }
    return (areas > 0.0 && areas < SECOND_SPREAD * area(box)) ? SECOND_SPREAD - areas / area(box) : 0.0;
}

// Returns the leaves that opening would add.
uint weigh(const CoppiceInstance instance, const uint entry, const Box box, const float scene_area, out uint bin)
{
    const CoppiceNode node = coppice_load_node(instance.structure, node_of(entry));
    const uint children = bitCount(occupied_slots(node));

    // A root left whole among opened ones would be entered first by most rays, so it gets what room remains.
    const bool worth_it = children_area(instance, node) < SPREAD * area(box);
    bin = bin_of(worth_it ? area(box) / scene_area : 0.0, 2u);
    return (is_node(entry) && can_open(instance) && children > 1u && (worth_it || entry == 0u)) ? children - 1u : 0u;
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

    [[dont_unroll]] for (uint i = THREAD; i < probe_total; i += GROUP_SIZE) {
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
        [[dont_unroll]] for (uint i = 0u; i < probe_total; i++)
            held += uint(probes[i].w != source.x && contains(box, uintBitsToFloat(probes[i].xyz)));

        const CoppiceInstance instance = load_instance(GEOMETRY(0u), source.x);
        if (held != 0u)
            overlaps += uint(float(held * OVERLAP_UNIT) * (round == 0u ? promise(instance, box) : 1.0));

        uint bin;
        const uint gained = weigh(instance, source.y, box, scene_area, bin);
        atomicAdd(own_bins[bin], gained);
        BIN(leaf) = gained != 0u ? bin : NONE;
    }
    end_tally(round, leaf_count, uvec2(overlaps, 0u));
}
