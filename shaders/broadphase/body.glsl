// The application's AABBs, as the leaves keep them. They are compared as integers, so that the answer does
// not depend on what a device makes of subnormal numbers or NaN.
#ifndef BODY_GLSL
#define BODY_GLSL

#include "lib/kernel.glsl"
#include "lib/node.glsl"

// One of the application's AABBs, and its index.
struct Body {
    ivec3 low;
    uint index;
    ivec3 high;
};

// Integers that order as the floats do, with both zeros equal.
ivec3 to_ordered_int(const vec3 v)
{
    const ivec3 bits = floatBitsToInt(v);
    return mix(bits, -(bits & 0x7fffffff), lessThan(bits, ivec3(0)));
}

Aabb aabb_of(const CoppiceLeaf leaf)
{
    return Aabb(coppice_vertex(leaf, 0u), coppice_vertex(leaf, 1u));
}

Body body_of(const CoppiceLeaf leaf)
{
    return Body(to_ordered_int(aabb_of(leaf).low), leaf.first_primitive, to_ordered_int(aabb_of(leaf).high));
}

// It is not inverted and holds no NaN.
bool is_active(const Body body)
{
    const ivec3 infinity = ivec3(0x7f800000);
    return all(lessThanEqual(body.low, body.high)) && all(lessThanEqual(max(-body.low, body.high), infinity));
}

bool overlap(const Body a, const Body b)
{
    return all(lessThanEqual(max(a.low, b.low), min(a.high, b.high)));
}

#endif
