// Gives each leaf its priority for splitting: high where its box is large and mostly empty. As evidence of
// how much splitting will gain, it counts the slivers, and the cuts that would be of use.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/cut.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

const uint GEOMETRY_NO_DUPLICATE_ANY_HIT = 2u;

// Looseness is the area of a leaf's box over its ideal area.
const float TIGHT = 1.25, LOOSE = 4.0, SLIVER = 8.0, MAX_LOOSENESS = 256.0;
// Short of LOOSE, only a leaf that wastes so many times its share of the scene's area is cut.
const float OUTSIZED = 8.0;

// What the areas of ever finer boxes round the triangle add up to.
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

    const float scene_area = area(scene_box());
    uint slivers = 0u, useful_cuts = 0u;
    begin_tally();
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 words;
        const Box box = load_box(leaf, words);
        const Source source = unpack_source(words);
        const GeometryRecord geometry = GEOMETRY(source.geometry);
        mat3 first, second;
        load_pair(geometry, source, first, second);

        const float ideal = ideal_area(first) + (source.pairing != 0u ? ideal_area(second) : 0.0);
        const float waste = (area(box) - ideal) / scene_area, looseness = min(area(box) / max(ideal, 1e-30), MAX_LOOSENESS);
        const bool allowed = (geometry.flags & GEOMETRY_NO_DUPLICATE_ANY_HIT) == 0u && area(box) < 1e30;
        const float need = max(looseness / LOOSE, looseness > TIGHT ? waste * float(leaf_count) / OUTSIZED : 0.0);
        uint bin = NONE;
        if (allowed && coppice_is_finite(vec3(waste, ideal, 0.0)) && ideal > 0.0 && need > 1.0) {
            bin = bin_of(pow(waste * looseness / MAX_LOOSENESS, 1.0 / 3.0), PRIORITY_BITS);
            atomicAdd(own_bins[bin], 1u);
            slivers += uint(looseness > SLIVER);
            useful_cuts += min(uint(min(need, float(MAX_CUTS))), ~0u / leaf_count);
        }
        BIN(leaf) = bin;
    }
    end_tally(0u, leaf_count, uvec2(slivers, useful_cuts));
}
