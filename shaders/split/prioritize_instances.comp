// Makes a histogram, by area, of the leaves that opening each instance would add. To estimate overlap, it counts how
// often the centre of a sampled leaf lies in the AABB of another instance. An unopened instance is weighted by
// estimated_sah_gain.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/rebraid.glsl"

shared uvec4 probes[PROBES]; // a centre, and its instance

// Among many leaves, each tile takes one of so many shares of the probes, which still finds enough overlaps. Untuned.
const uint PROBE_SHARES = 4u, MIN_LEAVES_TO_SHARE = 1u << 14;

// In world space, the AABBs of large flat children can be far looser than their node's was. Opening is
// worth it while their areas add up to less than MAX_CHILD_AREA_RATIO times the node's. A leaf counts for more, since a
// ray then enters the instance for that one test. Both values are untuned; docs/performance.md has the gain with them.
const float MAX_CHILD_AREA_RATIO = 2.3, LEAF_WEIGHT = 1.5;

// The same limit for a root's grandchildren, by which an unopened instance is judged: large flat parts, whose AABBs
// stay large when rotated, seldom show one level higher. Untuned.
const float MAX_GRANDCHILD_AREA_RATIO = 3.5;

// In world space, with about the padding that world_aabb would add. Only the children's sizes are transformed.
float children_area(const CoppiceInstance instance, const CoppiceNode node)
{
    const mat4x3 matrix = coppice_matrix(instance.object_to_world);
    const mat3 abs_matrix = mat3(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
    const vec3 padding = (abs_matrix * (2.0 * abs(node.origin)) + abs(matrix[3])) * exp2(-20.0);
    float areas = 0.0;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const float weight = ((node.leaf_slots_and_scales >> slot) & 1u) != 0u ? LEAF_WEIGHT : 1.0;
        const float area = half_area(Aabb(vec3(0.0), abs_matrix * child_size(node, slot) + padding));
        areas += ((occupied_slots(node) >> slot) & 1u) != 0u ? weight * area : 0.0;
    }
    return areas;
}

// Where the axes nearly lie in a plane, the inverse matrix errs by more than the AABBs allow for, and rays would
// slip between those of the opened leaves. The 1/16 is untuned.
bool is_nearly_singular(mat3 axes)
{
    [[unroll]] for (uint i = 0u; i < 3u; i++)
        axes[i] /= coppice_max3(abs(axes[i]));
    return !(abs(determinant(axes)) > 1.0 / 16.0);
}

// An update could move a BLAS's primitives out of the opened leaves' AABBs, where no ray would notice. Without a
// stamp, no ray would notice a rebuild.
bool can_open(const CoppiceInstance instance)
{
    const CoppiceHeader blas = CoppiceHeaderAt(instance.structure).header;
    const uint stamp = coppice_stamp(instance.structure);
    return blas.block_count < COPPICE_ENTRY_LEAF && (blas.build_flags & BUILD_ALLOW_UPDATE) == 0u && stamp != 0u &&
           !is_nearly_singular(mat3(coppice_matrix(instance.object_to_world)));
}

// How far the area of the root's grandchildren, relative to the instance's, stays below MAX_GRANDCHILD_AREA_RATIO. A
// leaf of the root is held to MAX_CHILD_AREA_RATIO.
float estimated_sah_gain(const CoppiceInstance instance, const Aabb aabb)
{
    const CoppiceNode root = coppice_load_node(instance.structure, 0u);
    float areas = 0.0;
    for (uint slots = can_open(instance) ? occupied_slots(root) : 0u; slots != 0u; slots &= slots - 1u) {
        const uint slot = findLSB(slots), entry = child_entry(root, slot);
        if (is_node(entry))
            areas += children_area(instance, coppice_load_node(instance.structure, node_of(entry)));
        else
            areas += MAX_GRANDCHILD_AREA_RATIO / MAX_CHILD_AREA_RATIO * LEAF_WEIGHT *
                     half_area(world_child_aabb(instance, root, slot));
    }
    return (areas > 0.0 && areas < MAX_GRANDCHILD_AREA_RATIO * half_area(aabb))
               ? MAX_GRANDCHILD_AREA_RATIO - areas / half_area(aabb)
               : 0.0;
}

// Returns the leaves that opening would add.
uint prioritize(const CoppiceInstance instance, const uint entry, const Aabb aabb, const float scene_area, out uint bin)
{
    const CoppiceNode node = coppice_load_node(instance.structure, node_of(entry));
    const uint children = bitCount(occupied_slots(node));

    // An unopened root among opened ones would be entered first by most rays, so it gets what room remains.
    const bool worth_it = children_area(instance, node) < MAX_CHILD_AREA_RATIO * half_area(aabb);
    bin = bin_of(worth_it ? half_area(aabb) / scene_area : 0.0, 2u);
    return (is_node(entry) && can_open(instance) && children > 1u && (worth_it || entry == 0u)) ? children - 1u : 0u;
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (build.role != ROLE_REBRAIDED)
        return;
    // A round that opened nothing was the last.
    const uint leaf_count = TOTALS.leaf_count, probe_total = probe_count(leaf_count);
    const bool finished = round > 0u && PRIORITY_HISTOGRAM(max(round, 1u) - 1u).leaf_count == leaf_count;
    const Span tile = tile_of(finished ? 0u : leaf_count);
    if (tile.begin >= tile.end && group_index() != 0u)
        return;

    const uint shares = leaf_count >= MIN_LEAVES_TO_SHARE ? PROBE_SHARES : 1u, own_probes = probe_total / shares;
    [[dont_unroll]] for (uint i = THREAD; i < own_probes; i += GROUP_SIZE) {
        uvec2 source;
        const uint probe = i * shares + group_index() % shares;
        const vec3 point = centre(load_aabb(sampled_leaf(probe, probe_total, leaf_count), source));
        probes[i] = uvec4(floatBitsToUint(point), source.x);
    }
    begin_histogram();

    const float scene_area = half_area(scene_aabb());
    uint overlaps = 0u;
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 source;
        const Aabb aabb = load_aabb(leaf, source);
        uint probes_inside = 0u;
        [[dont_unroll]] for (uint i = 0u; i < own_probes; i++)
            probes_inside += probes[i].w != source.x && contains(aabb, uintBitsToFloat(probes[i].xyz)) ? shares : 0u;

        const CoppiceInstance instance = load_instance(GEOMETRY(0u), source.x);
        if (probes_inside != 0u)
            overlaps +=
                uint(float(probes_inside * OVERLAP_UNIT) * (round == 0u ? estimated_sah_gain(instance, aabb) : 1.0));

        uint bin;
        const uint gained = prioritize(instance, source.y, aabb, scene_area, bin);
        atomicAdd(local_bins[bin], gained);
        BIN(leaf) = gained != 0u ? bin : NONE;
    }
    end_histogram(round, leaf_count, uvec2(overlaps, 0u));
}
