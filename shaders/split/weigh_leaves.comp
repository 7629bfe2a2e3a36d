// Gives each leaf its priority for splitting: high where its box is emptiest and crosses an important plane.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE 256
#include "split/cut.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

const uint GEOMETRY_NO_DUPLICATE_ANY_HIT = 2u;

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

    const Box scene = scene_box();
    vec2 areas = vec2(0.0);
    begin_tally();
    for (uint leaf = tile.begin + THREAD; leaf < tile.end; leaf += GROUP_SIZE) {
        uvec2 words;
        const Box box = load_box(leaf, words);
        const Source source = unpack_source(words);
        const GeometryRecord geometry = GEOMETRY(source.geometry);
        mat3 first, second;
        load_pair(geometry, source, first, second);

        const float ideal = ideal_area(first) + (source.pairing != 0u ? ideal_area(second) : 0.0);
        const float waste = (area(box) - ideal) / area(scene);
        const float importance = widest_plane(box, scene).spacing / coppice_max3(scene.high - scene.low);
        const bool allowed = (geometry.flags & GEOMETRY_NO_DUPLICATE_ANY_HIT) == 0u && area(box) < 1e30;
        uint bin = NONE;
        if (allowed && coppice_is_finite(vec3(waste, importance, 0.0)) && waste > 0.0 && importance > 0.0) {
            bin = bin_of(pow(waste * importance, 1.0 / 3.0), PRIORITY_BITS);
            atomicAdd(own_bins[bin], 1u);
            areas += vec2(waste, area(box) / area(scene));
        }
        BIN(leaf) = bin;
    }
    end_tally(0u, leaf_count, uvec2(areas * 65536.0));
}
