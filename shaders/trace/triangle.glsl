// The watertight test of Woop, Benthin and Wald (2013), for two triangles with an edge in common, and
// with ties broken so that a ray through a shared edge or vertex hits exactly one triangle.
#ifndef COPPICE_TRIANGLE_GLSL
#define COPPICE_TRIANGLE_GLSL

#include "../lib/structure.glsl"
#include "../trace/plane.glsl"
#include "../trace/ray.glsl"

vec3 coppice_weights(const vec2 a, const vec2 b, const vec2 c)
{
    return vec3(coppice_cross(b, c), coppice_cross(c, a), coppice_cross(a, b));
}

bool coppice_may_contain(const vec3 weights)
{
    return !(coppice_min3(weights) < 0.0 && coppice_max3(weights) > 0.0);
}

#ifdef COPPICE_64_BIT

// Decides what rounding, overflow or a tie left open, and recomputes the weights. A double holds the product of two
// floats exactly. To break ties the ray moves by (2^-440, 2^-730), so that no term can outweigh an earlier one.
bool coppice_contains_exactly(const vec2 a, const vec2 b, const vec2 c, out vec3 weights)
{
    const dvec3 x = dvec3(a.x, b.x, c.x), y = dvec3(a.y, b.y, c.y);
    const dvec3 exact = fma(x.yzx, y.zxy, -(y.yzx * x.zxy));
    precise dvec3 moved = fma(x.zxy - x.yzx, dvec3(1.7705e-220lf), fma(y.yzx - y.zxy, dvec3(3.5221e-133lf), exact));
    const bvec3 left = greaterThan(moved, dvec3(0.0));
    const double area = exact.x + exact.y + exact.z;
    weights = vec3(exact * coppice_wide_normalizer(area));
    return left.x == left.y && left.y == left.z && abs(area) > 0.0;
}

#else

// Whether the ray passes left of the edge, were it moved by (e, e * e) for a vanishing e.
bool coppice_left_of(const vec2 a, const vec2 b, const float weight)
{
    return weight != 0.0 ? weight > 0.0 : (a.y != b.y ? a.y > b.y : b.x > a.x);
}

// The same without doubles.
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

#endif

// A leaf in the space where the ray is the z axis.
struct CoppiceProjectedLeaf {
    vec4 x, y, z;
    vec3 first_weights, second_weights;
};

// The leaf's axes are in the ray's order.
CoppiceProjectedLeaf coppice_project_leaf(const vec4 axes[3], const CoppicePreparedRay ray)
{
    // A vertex must project to the same bits in every leaf and in every place of a leaf.
    const vec3 origin = coppice_permute(ray, ray.origin);
    precise vec4 z = axes[2] - origin.z;
    precise vec4 x = fma(z, ray.shear.xxxx, axes[0] - origin.x);
    precise vec4 y = fma(z, ray.shear.yyyy, axes[1] - origin.y);
    const vec2 p0 = vec2(x[0], y[0]), p1 = vec2(x[1], y[1]), p2 = vec2(x[2], y[2]), p3 = vec2(x[3], y[3]);
    const vec3 first = coppice_weights(p0, p1, p2);
    return CoppiceProjectedLeaf(x, y, z, first, vec3(-first.x, coppice_cross(p1, p3), coppice_cross(p3, p2)));
}

// The triangles that the ray may cross, as COPPICE_LEAF_FIRST and _SECOND.
uint coppice_crossed_triangles(const CoppiceProjectedLeaf leaf)
{
    return (coppice_may_contain(leaf.first_weights) ? COPPICE_LEAF_FIRST : 0u) |
           (coppice_may_contain(leaf.second_weights) ? COPPICE_LEAF_SECOND : 0u);
}

struct CoppiceTriangleHit {
    float t;
    vec2 weights; // of the second and third stored corner
    bool front;
};

// Tests one of those. A miss has a t below any tmin. A t that is surely outside [tmin, tmax] may be rough.
CoppiceTriangleHit coppice_test_triangle(const CoppiceProjectedLeaf leaf, const bool second, const uvec2 address,
                                         const CoppicePreparedRay ray, const float tmin, const float tmax)
{
    const vec4 x = leaf.x, y = leaf.y, z = leaf.z;
    vec3 weights = second ? leaf.second_weights : leaf.first_weights;
    float area = weights.x + weights.y + weights.z;
    float per_area = 1.0 / area;

    // A weight is a difference of products that may be far larger than the area. `terms` is their size, with that
    // of the shear's, once they are weighted with the corners' depths.
    const float base = second ? z[3] : z[0], inverse = coppice_permute(ray, ray.inverse).z;
    const vec2 rises = z.yz - base;
    const float rise = abs(rises.x) + abs(rises.y);
    const float terms = (dot(x, x) + dot(y, y) + rise * rise) * abs(per_area) * rise;

    // With an early return here, Mesa would carry the last hit round the traversal's loop in registers.
    bool is_inside = true;
    [[dont_flatten]] if (!(coppice_min3(abs(weights)) > exp2(-100.0) && abs(area) < exp2(100.0))) {
        const vec3 xs = second ? x.wzy : x.xyz, ys = second ? y.wzy : y.xyz;
        is_inside = coppice_contains_exactly(vec2(xs.x, ys.x), vec2(xs.y, ys.y), vec2(xs.z, ys.z), weights);
        area = weights.x + weights.y + weights.z;
        per_area = 1.0 / area;
    }

    weights *= per_area;
    // From differences, so that a triangle at one depth gives exactly that depth.
    const float depth = base + dot(second ? weights.zy : weights.yz, rises);
    float t = depth * inverse;
    // The squares overstate the products some four times over. Comparing bits takes a NaN for too large.
    [[dont_flatten]] if (floatBitsToUint(terms) > floatBitsToUint(4.0 * COPPICE_MAX_CANCELLATION * abs(depth))) {
        const float error = terms * abs(inverse) * COPPICE_MARGIN;
        [[dont_flatten]] if (!coppice_is_below(error, abs(max(max(tmin - t, t - tmax), 0.0)))) {
            // A grazing ray that rounding gave to this triangle may meet the plane far outside it.
            const vec3 depths = vec3(base, z.yz);
            const float low = coppice_min3(depths), high = coppice_max3(depths);
            const float accurate = coppice_plane_depth(address, second, ray);
            t = clamp(coppice_is_nan(accurate) ? 0.0 : accurate, low, high) * inverse;
        }
    }
    return CoppiceTriangleHit(is_inside ? t : -3e38, weights.yz, (area > 0.0) != (inverse > 0.0));
}

#endif
