// Axis-aligned boxes, as the builder handles them.
#ifndef BOX_GLSL
#define BOX_GLSL

#include "lib/exact.glsl"

struct Box {
    vec3 low;
    vec3 high;
};

// Boxes are cut off here, which leaves the traversal room to multiply by a ray's slope.
const float FARTHEST = exp2(80.0);
const Box EMPTY_BOX = Box(vec3(FARTHEST), vec3(-FARTHEST));

bool is_empty(const Box box)
{
    return box.low.x > box.high.x;
}

Box unite(const Box a, const Box b)
{
    return Box(min(a.low, b.low), max(a.high, b.high));
}

vec3 centre(const Box box)
{
    return 0.5 * (box.low + box.high);
}

bool contains(const Box box, const vec3 point)
{
    return all(greaterThanEqual(point, box.low)) && all(lessThanEqual(point, box.high));
}

// Half the surface area, capped so that sums of areas stay finite.
float area(const Box box)
{
    const vec3 size = box.high - box.low;
    return min(size.x * (size.y + size.z) + size.y * size.z, 1e34);
}

// Whatever the input held, the result is finite and not inverted.
Box tame(const Box box)
{
    const bvec3 numbers = lessThanEqual(max(floatBitsToUint(abs(box.low)), floatBitsToUint(abs(box.high))), uvec3(0x7f800000u));
    const vec3 low = clamp(mix(vec3(0.0), box.low, numbers), -FARTHEST, FARTHEST);
    return Box(low, clamp(mix(vec3(0.0), box.high, numbers), low, vec3(FARTHEST)));
}

// Unsigned integers that order as the floats do, for atomicMin and atomicMax.
uvec3 to_ordered(const vec3 v)
{
    const ivec3 bits = floatBitsToInt(v);
    return uvec3(bits ^ ((bits >> 31) | int(0x80000000)));
}

vec3 from_ordered(const uvec3 v)
{
    const ivec3 bits = ivec3(v);
    return intBitsToFloat(bits ^ ((~bits >> 31) | int(0x80000000)));
}

#endif
