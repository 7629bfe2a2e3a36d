// The watertight test of Woop, Benthin and Wald (2013), for two triangles with an edge in common, and
// with ties broken so that a ray through a shared edge or vertex hits exactly one triangle.
#ifndef COPPICE_TRIANGLE_GLSL
#define COPPICE_TRIANGLE_GLSL

#include "../lib/structure.glsl"
#include "../trace/ray.glsl"

// A vertex must project to the same bits in every leaf and in every place of a leaf.
vec2 coppice_project(const CoppiceRay ray, const vec3 vertex)
{
    precise vec3 v = vertex - ray.origin;
    precise vec2 point = vec2(fma(v.z, ray.shear_x.z, fma(v.y, ray.shear_x.y, v.x * ray.shear_x.x)),
                              fma(v.z, ray.shear_y.z, fma(v.y, ray.shear_y.y, v.x * ray.shear_y.x)));
    return point;
}

vec3 coppice_weights(const vec2 a, const vec2 b, const vec2 c)
{
    return vec3(coppice_cross(b, c), coppice_cross(c, a), coppice_cross(a, b));
}

bool coppice_may_contain(const vec3 weights)
{
    return !(coppice_min3(weights) < 0.0 && coppice_max3(weights) > 0.0);
}

// Whether the ray passes left of the edge, were it moved by (e, e * e) for a vanishing e.
bool coppice_left_of(const vec2 a, const vec2 b, const float weight)
{
    return weight != 0.0 ? weight > 0.0 : a.y != b.y ? a.y > b.y : b.x > a.x;
}

// Decides what rounding, overflow or a tie left open, and mends the weights.
bool coppice_contains_exactly(vec2 a, vec2 b, vec2 c, out vec3 weights)
{
    const vec2 size = max(max(abs(a), abs(b)), abs(c));
    const float scale = coppice_normalizer(max(size.x, size.y));
    a *= scale;
    b *= scale;
    c *= scale;
    weights = vec3(coppice_exact_cross(b, c), coppice_exact_cross(c, a), coppice_exact_cross(a, b));
    const bvec3 left = bvec3(coppice_left_of(b, c, weights.x), coppice_left_of(c, a, weights.y),
                             coppice_left_of(a, b, weights.z));
    return left.x == left.y && left.y == left.z && weights != vec3(0.0);
}

struct CoppiceCrossing {
    float t;
    vec2 weights; // of the second and third stored corner
    bool second;
    bool front;
};

// Tests the first triangle of `wanted` (COPPICE_LEAF_FIRST and _SECOND) that the ray may cross, and leaves
// in `wanted` the other if it may cross that too.
bool coppice_test_pair(const CoppiceLeaf leaf, const CoppiceRay ray, inout uint wanted, out CoppiceCrossing crossing)
{
    const vec2 p0 = coppice_project(ray, leaf.v0), p1 = coppice_project(ray, leaf.v1);
    const vec2 p2 = coppice_project(ray, leaf.v2), p3 = coppice_project(ray, leaf.v3);
    const vec3 first = coppice_weights(p0, p1, p2);
    const vec3 other = vec3(-first.x, coppice_cross(p1, p3), coppice_cross(p3, p2));
    wanted &= (coppice_may_contain(first) ? COPPICE_LEAF_FIRST : 0u) |
              (coppice_may_contain(other) ? COPPICE_LEAF_SECOND : 0u);
    if (wanted == 0u)
        return false;

    const bool second = wanted == COPPICE_LEAF_SECOND;
    wanted &= wanted - 1u;
    vec3 weights = second ? other : first;
    float area = weights.x + weights.y + weights.z;
    [[dont_flatten]] if (!(coppice_min3(abs(weights)) > exp2(-100.0) && abs(area) < exp2(100.0))) {
        if (!coppice_contains_exactly(second ? p3 : p0, second ? p2 : p1, second ? p1 : p2, weights))
            return false;
        area = weights.x + weights.y + weights.z;
    }

    weights *= 1.0 / area;
    const float z0 = dot((second ? leaf.v3 : leaf.v0) - ray.origin, ray.shear_z);
    const float z1 = dot(leaf.v1 - ray.origin, ray.shear_z), z2 = dot(leaf.v2 - ray.origin, ray.shear_z);
    // From differences, so that a triangle at one depth gives exactly that depth.
    const float t = z0 + dot(second ? weights.zy : weights.yz, vec2(z1, z2) - z0);
    crossing = CoppiceCrossing(t, weights.yz, second, area > 0.0);
    return true;
}

#endif
