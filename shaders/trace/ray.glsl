// A ray, in the form that the box and triangle tests want.
#ifndef COPPICE_RAY_GLSL
#define COPPICE_RAY_GLSL

#include "../lib/exact.glsl"

struct CoppiceAimedRay {
    vec3 origin;
    vec3 inverse; // of the direction; always finite
    // Bits 0 to 2 are the axes along which the ray ascends. Bits 4 and 5 are the axis that becomes z in the
    // space where the ray is the z axis (Woop, Benthin and Wald 2013); x and y are the two after it.
    uint octant_and_axis;
    vec2 shear;
};

uint coppice_octant(const CoppiceAimedRay ray)
{
    return ray.octant_and_axis & 7u;
}

vec3 coppice_permute(const CoppiceAimedRay ray, const vec3 v)
{
    return ray.octant_and_axis >= 0x20u ? v : ray.octant_and_axis >= 0x10u ? v.zxy : v.yzx;
}

// Where a leaf keeps the axes that become x, y and z.
uvec3 coppice_leaf_rows(const CoppiceAimedRay ray)
{
    const uint z = ray.octant_and_axis & 0x30u;
    return uvec3(uvec2(0x2010u, 0x100020u) >> z / 2u & 0x30u, z);
}

// Leaves the axes in their order, as a top level needs.
void coppice_aim(inout CoppiceAimedRay ray, const vec3 origin, const vec3 direction)
{
    // A component this small bends the ray by less than the box test's margin.
    const vec3 size = max(abs(direction), coppice_max3(abs(direction)) * exp2(-24.0));
    const bvec3 descends = lessThan(direction, vec3(0.0));
    ray.origin = origin;
    ray.inverse = 1.0 / mix(size, -size, descends);
    ray.octant_and_axis = (descends.x ? 0u : 1u) | (descends.y ? 0u : 2u) | (descends.z ? 0u : 4u) | 0x20u;
}

// After coppice_aim.
void coppice_shear(inout CoppiceAimedRay ray, const vec3 direction)
{
    const vec3 size = abs(direction);
    ray.octant_and_axis -= size.x >= max(size.y, size.z) ? 0x20u : size.y >= size.z ? 0x10u : 0u;
    ray.shear = -coppice_permute(ray, direction).xy * coppice_permute(ray, ray.inverse).z;
}

#endif
