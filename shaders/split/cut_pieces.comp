// Finds the AABB of each piece. A thread follows the cuts that lead to its own piece, and no others.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "split/presplit.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

struct Plane {
    bvec3 axis;
    float position;
};

// The plane through the AABB that divides the largest cell.
Plane widest_plane(const Aabb aabb, const Aabb scene)
{
    const float STEPS = exp2(22.0);
    const vec3 step = max(scene.high - scene.low, 1e-30) / STEPS;
    // An AABB that ends on a plane, give or take its padding, is not cut by it. The 1/64 is untuned.
    const vec3 inset = (aabb.high - aabb.low) / 64.0;
    const uvec3 low = uvec3(clamp((aabb.low + inset - scene.low) / step, 0.0, STEPS - 1.0));
    const uvec3 high = uvec3(clamp((aabb.high - inset - scene.low) / step, 0.0, STEPS - 1.0));
    const uvec3 rank = uvec3(max(findMSB(low ^ high), 0));
    const vec3 spacings = mix(step * vec3(uvec3(1u) << rank), vec3(0.0), equal(low, high));
    const vec3 positions = clamp(scene.low + vec3((high >> rank) << rank) * step, aabb.low, aabb.high);

    const float spacing = coppice_max3(spacings);
    const bool x = spacings.x == spacing, y = !x && spacings.y == spacing;
    return Plane(bvec3(x, y, !x && !y), x ? positions.x : (y ? positions.y : positions.z));
}

// Adds to `whole` the part of an edge that lies between two planes of x.
void add_edge(inout Aabb whole, const vec3 a, const vec3 b, const float low, const float high)
{
    const float from = a.x, to = b.x;
    if (max(from, to) < low || min(from, to) > high)
        return;
    const vec2 ends = from != to ? clamp((vec2(low, high) - from) / (to - from), 0.0, 1.0) : vec2(0.0, 1.0);
    const vec3 p = a + ends.x * (b - a), q = a + ends.y * (b - a);
    whole = aabb_union(whole, Aabb(min(p, q), max(p, q)));
}

mat3 with_next_axis_first(const mat3 corners)
{
    return mat3(corners[0].yzx, corners[1].yzx, corners[2].yzx);
}

// Shrinks an AABB to the triangles' parts within it, padded by `margin`. Each axis in turn is x.
Aabb fit(Aabb aabb, mat3 first, mat3 second, const float margin)
{
    [[dont_unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        Aabb parts = EMPTY_AABB;
        const float low = aabb.low.x - margin, high = aabb.high.x + margin;
        [[unroll]] for (uint i = 0u; i < 3u; i++) {
            const uint j = (i + 1u) % 3u;
            add_edge(parts, first[i], first[j], low, high);
            if (i != 1u)
                add_edge(parts, second[i], second[j], low, high);
        }
        // An AABB that holds nothing ends as a point.
        const vec3 fitted = clamp(parts.low - margin, aabb.low, aabb.high);
        aabb = Aabb(fitted.yzx, clamp(parts.high + margin, fitted, aabb.high).yzx);
        first = with_next_axis_first(first);
        second = with_next_axis_first(second);
    }
    return aabb;
}

Aabb cut_piece(const mat3 first, const mat3 second, uint piece, uint pieces)
{
    const Aabb scene = scene_aabb();
    Aabb aabb = aabb_union(triangle_aabb(first), triangle_aabb(second));
    const float margin = coppice_max3(max(abs(aabb.low), abs(aabb.high))) * exp2(-20.0);
    while (pieces > 1u) {
        const Plane plane = widest_plane(aabb, scene);
        Aabb below = Aabb(aabb.low, mix(aabb.high, vec3(plane.position), plane.axis));
        Aabb above = Aabb(mix(aabb.low, vec3(plane.position), plane.axis), aabb.high);
        [[unroll]] for (uint side = 0u; side < trip_count(2u); side++) {
            const Aabb fitted = fit(below, first, second, margin);
            below = above;
            above = fitted;
        }
        const vec2 lengths = vec2(coppice_max3(below.high - below.low), coppice_max3(above.high - above.low)) + 1e-30;
        const uint pieces_below =
            clamp(uint(float(pieces) * (lengths.x / (lengths.x + lengths.y)) + 0.5), 1u, pieces - 1u);
        const bool is_below = piece < pieces_below;
        aabb = is_below ? below : above;
        piece -= is_below ? 0u : pieces_below;
        pieces = is_below ? pieces_below : pieces - pieces_below;
    }
    // The triangle test's rounding goes with the distance of the vertices, not of the piece.
    return sanitize_aabb(Aabb(aabb.low - margin, aabb.high + margin));
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const Span tile = tile_of(PRIORITY_HISTOGRAM(0u).leaves_used);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        const uvec4 piece = PIECE(i);
        const LeafSource source = unpack_source(piece.xy);
        mat3 first, second;
        load_pair(GEOMETRY(source.geometry), source, first, second);
        store_aabb(piece.w, cut_piece(first, second, piece.z & 0xffffu, piece.z >> 16), piece.xy);
    }
}
