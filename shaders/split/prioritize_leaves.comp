// Gives each leaf its priority for splitting: high where its AABB is large and mostly empty. To estimate
// how much splitting will gain, it counts the slivers, and the cuts that would be of use.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/predicted_gain.glsl"
#include "split/presplit.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

const uint GEOMETRY_NO_DUPLICATE_ANY_HIT = 2u;

// Looseness is the area of a leaf's AABB over its ideal area. These thresholds are untuned; docs/performance.md has the
// gain with them.
const float MIN_LOOSENESS = 1.25, SPLIT_LOOSENESS = 4.0, SLIVER_LOOSENESS = 8.0, MAX_LOOSENESS = 256.0;
// Between MIN_LOOSENESS and SPLIT_LOOSENESS, only a leaf that wastes so many times its share of the scene's area is
// cut.
const float MIN_RELATIVE_WASTE = 8.0;

// What the areas of ever finer AABBs round the triangle add up to.
float ideal_area(const mat3 corners)
{
    return 0.5 * dot(abs(cross(corners[1] - corners[0], corners[2] - corners[0])), vec3(1.0));
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const uint leaf_count = TOTALS.leaf_count;
    const Span tile = tile_of(leaf_count);
    if (tile.begin >= tile.end && group_index() != 0u)
        return;

    const float scene_area = half_area(scene_aabb());
    uint slivers = 0u, useful_cuts = 0u;
    begin_gains();
    begin_histogram();
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 words;
        const Aabb aabb = load_aabb(leaf, words);
        const LeafSource source = unpack_source(words);
        const GeometryRecord geometry = load_geometry(source.geometry);
        mat3 first, second;
        load_pair(geometry, source, first, second);

        const float ideal = ideal_area(first) + (source.pairing != 0u ? ideal_area(second) : 0.0);
        const float waste = (half_area(aabb) - ideal) / scene_area;
        const float looseness = min(half_area(aabb) / max(ideal, 1e-30), MAX_LOOSENESS);
        const bool allowed = (geometry.flags & GEOMETRY_NO_DUPLICATE_ANY_HIT) == 0u && half_area(aabb) < 1e30;
        const float need = max(looseness / SPLIT_LOOSENESS,
                               looseness > MIN_LOOSENESS ? waste * float(leaf_count) / MIN_RELATIVE_WASTE : 0.0);
        uint bin = NONE;
        float gain = 0.0;
        if (allowed && coppice_is_finite(vec3(waste, ideal, 0.0)) && ideal > 0.0 && need > 1.0) {
            bin = bin_of(pow(waste * looseness / MAX_LOOSENESS, 1.0 / 3.0), PRIORITY_BITS);
            atomicAdd(local_bins[bin], 1u);
            slivers += uint(looseness > SLIVER_LOOSENESS);
            useful_cuts += min(uint(min(need, float(MAX_CUTS))), ~0u / leaf_count);
            gain = predicted_gain(looseness, need);
        }
        add_gain(half_area(aabb) / scene_area, gain);
        BIN(leaf) = bin;
    }
    end_histogram(0u, leaf_count, uvec2(slivers, useful_cuts));
    end_gains(leaf_count);
}
