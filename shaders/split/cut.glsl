// Presplitting (Karras and Aila 2013). A leaf whose box is mostly empty is listed several times, each with the
// box of one piece. Pieces are cut on the planes that the Morton keys will cut on.
#ifndef CUT_GLSL
#define CUT_GLSL

#include "build/leaf.glsl"
#include "split/tally.glsl"

const uint MAX_CUTS = 1023u;
const uint PRIORITY_BITS = 3u; // eight bins for each halving of the priority

// A leaf's packed source, which piece of how many, and where among the leaves the piece goes.
layout(buffer_reference, buffer_reference_align = 16) buffer PieceAt { uvec4 piece; };
#define PIECE(i) PieceAt(coppice_element(build.plans, i, 16u)).piece

struct Plane {
    bvec3 axis;
    float position;
    float spacing; // of the planes of its rank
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
    const vec3 positions = clamp(scene.low + vec3(high >> rank << rank) * step, box.low, box.high);

    const float spacing = coppice_max3(spacings);
    const bool x = spacings.x == spacing, y = !x && spacings.y == spacing;
    return Plane(bvec3(x, y, !x && !y), x ? positions.x : y ? positions.y : positions.z, spacing);
}

#endif
