// A ray, with what the AABB and triangle tests need precomputed.
#ifndef COPPICE_RAY_GLSL
#define COPPICE_RAY_GLSL

#include "../lib/exact.glsl"

// AABBs grow by this share of their distance along each axis: eight roundings, of the AABB test and of the
// triangle test together. So a ray that the triangle test gives to a triangle always reaches it.
const float COPPICE_MARGIN = exp2(-21.0);
// And by this share of a node's step. It spans 255, which count once along an axis and once more for the shear.
const float COPPICE_SIZE_MARGIN = 512.0 * COPPICE_MARGIN;

// Bits 0 to 2 of a ray are the axes along which it ascends. The two MAJOR_AXIS bits name the axis that becomes z
// in the space where the ray is the z axis (Woop, Benthin and Wald 2013); x and y are the two after it.
const uint COPPICE_IN_REBRAIDED_TLAS = 0x08u; // the TLAS has opened instances
const uint COPPICE_MAJOR_AXIS_Y = 0x10u;
const uint COPPICE_MAJOR_AXIS_Z = 0x20u;
const uint COPPICE_PREPARED_BITS = 0x3fu;

struct CoppicePreparedRay {
    vec3 origin;
    vec3 inverse; // of the direction; always finite
    uint bits;    // COPPICE_PREPARED_BITS, in the last places of the float coppice_margin_factor, to spare a register
    vec2 shear;
};

uint coppice_octant(const CoppicePreparedRay ray)
{
    return ray.bits & 7u;
}

// An AABB's distance along any axis, times this, counts towards its margin as a node's step does.
float coppice_margin_factor(const CoppicePreparedRay ray)
{
    return uintBitsToFloat(ray.bits);
}

vec3 coppice_permute(const CoppicePreparedRay ray, const vec3 v)
{
    return (ray.bits & COPPICE_MAJOR_AXIS_Z) != 0u ? v : ((ray.bits & COPPICE_MAJOR_AXIS_Y) != 0u ? v.zxy : v.yzx);
}

vec3 coppice_unpermute(const CoppicePreparedRay ray, const vec3 v)
{
    return (ray.bits & COPPICE_MAJOR_AXIS_Z) != 0u ? v : ((ray.bits & COPPICE_MAJOR_AXIS_Y) != 0u ? v.yzx : v.zxy);
}

// Where a leaf keeps the axes that become x, y and z.
uvec3 coppice_leaf_rows(const CoppicePreparedRay ray)
{
    const uint z = ray.bits & (COPPICE_MAJOR_AXIS_Y | COPPICE_MAJOR_AXIS_Z);
    return uvec3((uvec2(0x2010u, 0x100020u) >> (z / 2u)) & 0x30u, z);
}

// The AABB test takes no component of a direction to be smaller than this. A node spans at most 2^82, so with
// 2^-44 its slopes stay finite. A very short direction keeps 24 bits of precision instead.
float coppice_min_component(const vec3 direction)
{
    return min(exp2(-44.0), coppice_max3(abs(direction)) * exp2(-24.0));
}

// The bits of a coppice_margin_factor whose margin is about twice what coppice_min_component can bend the ray by.
// Subtracting the bits of two floats divides them, to within a tenth.
uint coppice_min_margin_factor(const vec3 direction)
{
    const int bend = floatBitsToInt(coppice_min_component(direction)) - floatBitsToInt(coppice_max3(abs(direction)));
    return uint(max(bend + floatBitsToInt(2.0 / COPPICE_SIZE_MARGIN), 0)) & ~COPPICE_PREPARED_BITS;
}

// Keeps COPPICE_IN_REBRAIDED_TLAS.
void coppice_prepare_ray(inout CoppicePreparedRay ray, const vec3 origin, const vec3 direction, const bool is_for_tlas)
{
    const vec3 size = abs(direction), bounded = max(size, coppice_min_component(direction));
    const bvec3 descends = lessThan(direction, vec3(0.0));
    ray.origin = origin;
    ray.inverse = 1.0 / mix(bounded, -bounded, descends);

    // A rotation spreads the rounding of a far origin over all axes. An opened instance is watertight only if
    // the ray enters every part that it meets after that rounding.
    const uint rebraided = ray.bits & COPPICE_IN_REBRAIDED_TLAS, least = coppice_min_margin_factor(direction);
    const uint margin_factor =
        is_for_tlas && rebraided != 0u ? floatBitsToUint(COPPICE_MARGIN / COPPICE_SIZE_MARGIN) : least;
    const uint y_or_z = size.y >= size.z ? COPPICE_MAJOR_AXIS_Y : COPPICE_MAJOR_AXIS_Z;
    const uint major_axis = size.x >= max(size.y, size.z) ? 0u : y_or_z;
    const uint octant = (descends.x ? 0u : 1u) | (descends.y ? 0u : 2u) | (descends.z ? 0u : 4u);
    ray.bits = margin_factor | major_axis | rebraided | octant;
    ray.shear = -coppice_permute(ray, direction).xy * coppice_permute(ray, ray.inverse).z;
}

#endif
