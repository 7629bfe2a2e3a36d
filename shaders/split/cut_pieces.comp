// Finds the box of each piece. A thread follows the cuts that lead to its own piece, and no others.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "split/cut.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

struct Plane {
    bvec3 axis;
    float position;
};

// The plane through the box that divides the largest cell.
Plane widest_plane(const Box box, const Box scene)
{
    const float STEPS = exp2(22.0);
    const vec3 step = max(scene.high - scene.low, 1e-30) / STEPS;
    // A box that ends on a plane, give or take its padding, is not cut by it.
    const vec3 inset = (box.high - box.low) / 64.0;
    const uvec3 low = uvec3(clamp((box.low + inset - scene.low) / step, 0.0, STEPS - 1.0));
    const uvec3 high = uvec3(clamp((box.high - inset - scene.low) / step, 0.0, STEPS - 1.0));
    const uvec3 rank = uvec3(max(findMSB(low ^ high), 0));
    const vec3 spacings = mix(step * vec3(uvec3(1u) << rank), vec3(0.0), equal(low, high));
    const vec3 positions = clamp(scene.low + vec3((high >> rank) << rank) * step, box.low, box.high);

    const float spacing = coppice_max3(spacings);
    const bool x = spacings.x == spacing, y = !x && spacings.y == spacing;
    return Plane(bvec3(x, y, !x && !y), x ? positions.x : (y ? positions.y : positions.z));
}

// Adds to `whole` the part of an edge that lies between two planes of x.
void add_edge(inout Box whole, const vec3 a, const vec3 b, const float low, const float high)
{
    const float from = a.x, to = b.x;
    if (max(from, to) < low || min(from, to) > high)
        return;
    const vec2 ends = from != to ? clamp((vec2(low, high) - from) / (to - from), 0.0, 1.0) : vec2(0.0, 1.0);
    const vec3 p = a + ends.x * (b - a), q = a + ends.y * (b - a);
    whole = unite(whole, Box(min(p, q), max(p, q)));
}

mat3 with_next_axis_first(const mat3 corners)
{
    return mat3(corners[0].yzx, corners[1].yzx, corners[2].yzx);
}

// Shrinks a box round the triangles' parts within it, erring outward by `margin`. Each axis in turn is x.
Box fit(Box box, mat3 first, mat3 second, const float margin)
{
    [[dont_unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        Box parts = EMPTY_BOX;
        const float low = box.low.x - margin, high = box.high.x + margin;
        [[unroll]] for (uint i = 0u; i < 3u; i++) {
            const uint j = (i + 1u) % 3u;
            add_edge(parts, first[i], first[j], low, high);
            if (i != 1u)
                add_edge(parts, second[i], second[j], low, high);
        }
        // A box that holds nothing ends as a point.
        const vec3 fitted = clamp(parts.low - margin, box.low, box.high);
        box = Box(fitted.yzx, clamp(parts.high + margin, fitted, box.high).yzx);
        first = with_next_axis_first(first);
        second = with_next_axis_first(second);
    }
    return box;
}

Box cut_piece(const mat3 first, const mat3 second, uint piece, uint pieces)
{
    const Box scene = scene_box();
    Box box = unite(triangle_box(first), triangle_box(second));
    const float margin = coppice_max3(max(abs(box.low), abs(box.high))) * exp2(-20.0);
    while (pieces > 1u) {
        const Plane plane = widest_plane(box, scene);
        Box below = Box(box.low, mix(box.high, vec3(plane.position), plane.axis));
        Box above = Box(mix(box.low, vec3(plane.position), plane.axis), box.high);
        [[unroll]] for (uint side = 0u; side < trips(2u); side++) {
            const Box fitted = fit(below, first, second, margin);
            below = above;
            above = fitted;
        }
        const vec2 lengths = vec2(coppice_max3(below.high - below.low), coppice_max3(above.high - above.low)) + 1e-30;
        const uint share = clamp(uint(float(pieces) * (lengths.x / (lengths.x + lengths.y)) + 0.5), 1u, pieces - 1u);
        const bool is_below = piece < share;
        box = is_below ? below : above;
        piece -= is_below ? 0u : share;
        pieces = is_below ? share : pieces - share;
    }
    // The triangle test's rounding goes with the distance of the vertices, not of the piece.
    return tame(Box(box.low - margin, box.high + margin));
}

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    const Span tile = tile_of(TALLY(0u).spent);
    for (uint i = tile.begin + THREAD; i < tile.end; i += GROUP_SIZE) {
        const uvec4 piece = PIECE(i);
        const Source source = unpack_source(piece.xy);
        mat3 first, second;
        load_pair(GEOMETRY(source.geometry), source, first, second);
        store_box(piece.w, cut_piece(first, second, piece.z & 0xffffu, piece.z >> 16), piece.xy);
    }
}
