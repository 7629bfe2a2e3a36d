// A ray, in the form that the box and triangle tests want.
#ifndef COPPICE_RAY_GLSL
#define COPPICE_RAY_GLSL

#include "../lib/exact.glsl"

struct CoppiceRay {
    vec3 origin;
    vec3 inverse; // of the direction; always finite
    uint octant;  // a bit for each axis along which the ray ascends
    // Rows of the map into the space where the ray is the z axis and z is t (Woop, Benthin and Wald 2013).
    // As rows they need no selection of components in the loop; their zeros and ones round nothing.
    vec3 shear_x;
    vec3 shear_y;
    vec3 shear_z;
};

void coppice_aim(inout CoppiceRay ray, const vec3 origin, const vec3 direction)
{
    // A component this small bends the ray by less than the box test's margin.
    const vec3 size = max(abs(direction), coppice_max3(abs(direction)) * exp2(-24.0));
    const bvec3 descends = lessThan(direction, vec3(0.0));
    ray.origin = origin;
    ray.inverse = 1.0 / mix(size, -size, descends);
    ray.octant = (descends.x ? 0u : 1u) | (descends.y ? 0u : 2u) | (descends.z ? 0u : 4u);
}

// After coppice_aim. The x row is mirrored so that a front face has a positive area.
void coppice_shear(inout CoppiceRay ray, const vec3 direction)
{
    const vec3 size = abs(direction);
    const bool x = size.x >= size.y && size.x >= size.z, y = !x && size.y >= size.z;
    const vec3 axis = vec3(x, y, !x && !y);
    const float inverse = dot(axis, ray.inverse);
    ray.shear_z = axis * inverse;
    ray.shear_x = (axis.zxy - axis * (dot(axis.zxy, direction) * inverse)) * (inverse < 0.0 ? 1.0 : -1.0);
    ray.shear_y = axis.yzx - axis * (dot(axis.yzx, direction) * inverse);
}

#endif
