// Where a ray meets a triangle's plane, for when interpolating the corners' depths cancels too much: on long
// thin triangles, and on those that are huge beside the distance. The leaf is loaded anew, to spare registers.
#ifndef COPPICE_PLANE_GLSL
#define COPPICE_PLANE_GLSL

#include "../lib/structure.glsl"
#include "../trace/ray.glsl"

// How many times larger than a distance the terms that cancel in it may be. On the meshes of docs/performance.md
// this keeps its error to about 1e-5, and under one scattered ray in a hundred needs float pairs.
const float COPPICE_MAX_CANCELLATION = 256.0;

// One coordinate of each corner of a leaf's first or second triangle.
vec3 coppice_load_axis(const uvec2 leaf, const uint axis, const bool second)
{
    const vec4 row = uintBitsToFloat(CoppiceLeafAt(leaf | uvec2(16u * axis, 0u)).words[0]);
    return vec3(row.yz, second ? row.w : row.x);
}

mat3 coppice_load_corners(const uvec2 leaf, const bool second)
{
    return transpose(mat3(coppice_load_axis(leaf, 0u, second), coppice_load_axis(leaf, 1u, second),
                          coppice_load_axis(leaf, 2u, second)));
}

// The ray's direction, scaled to a depth of 1.
vec3 coppice_depth_direction(const CoppicePreparedRay ray)
{
    return coppice_unpermute(ray, vec3(-ray.shear, 1.0));
}

#ifdef COPPICE_64_BIT

// How far along the ray's own z it meets the plane. NaN if it lies in it.
float coppice_plane_depth(const uvec2 leaf, const bool second, const CoppicePreparedRay ray)
{
    const mat3 corners = coppice_load_corners(leaf, second);
    const dvec3 first = dvec3(corners[0]), normal = cross(dvec3(corners[1]) - first, dvec3(corners[2]) - first);
    const double volume = dot(normal, first - dvec3(ray.origin));
    const double slope = dot(normal, dvec3(coppice_depth_direction(ray)));
    const double scale = coppice_wide_normalizer(slope);
    return float(volume * scale) / float(slope * scale);
}

#else

// As coppice_plane_depth, in float pairs. `scale` is a power of two that keeps a volume in a float's range.
float coppice_precise_plane_depth(const uvec2 leaf, const bool second, vec3 origin, vec3 direction, const float scale)
{
    vec2 volume = vec2(0.0);
    float slope = 0.0;
    // Left to themselves, lavapipe unrolls this and NVIDIA does not, which keeps it to 64 registers.
    // SwiftShader, if told to unroll, loses the low halves.
    for (uint axis = 0u; axis < 3u; axis++) {
        // After a NaN any row will do. This makes each term's loads wait for the term before, or else NVIDIA
        // works on all three at once and runs out of registers.
        const uint dependency = coppice_is_nan(volume.y) ? 3u : 0u;
        const vec3 u = coppice_load_axis(leaf, ((axis + 1u) % 3u) | dependency, second) * scale;
        const vec3 v = coppice_load_axis(leaf, ((axis + 2u) % 3u) | dependency, second) * scale;
        const vec2 plus = coppice_pair_product(coppice_exact_difference(u.y, u.x), coppice_exact_difference(v.z, v.x));
        const vec2 minus = coppice_pair_product(coppice_exact_difference(v.y, v.x), coppice_exact_difference(u.z, u.x));
        const vec2 normal = coppice_pair_difference(plus, minus);
        const vec2 height =
            coppice_exact_difference(origin.x * scale, coppice_load_axis(leaf, axis | dependency, second).x * scale);
        volume = coppice_pair_difference(volume, coppice_pair_product(normal, height));
        slope += (normal.x + normal.y) * direction.x;
        origin = origin.yzx;
        direction = direction.yzx;
    }
    // The product of the two divisors may overflow.
    precise float depth = (volume.x + volume.y) / slope / scale;
    return depth;
}

// The same without doubles.
float coppice_plane_depth(const uvec2 leaf, const bool second, const CoppicePreparedRay ray)
{
    const mat3 corners = coppice_load_corners(leaf, second);
    const vec3 a = corners[1] - corners[0], b = corners[2] - corners[0], offset = corners[0] - ray.origin;
    const vec3 plus = a.yzx * b.zxy, minus = a.zxy * b.yzx, normal = plus - minus, sizes = abs(plus) + abs(minus);
    const vec3 direction = coppice_depth_direction(ray);
    const float volume = dot(normal, offset), depth = volume / dot(normal, direction);

    // The constant outweighs any terms that have underflowed.
    const float terms = dot(sizes, abs(offset) + abs(depth * direction)) + exp2(-90.0);
    [[dont_flatten]] if (coppice_is_below(terms, COPPICE_MAX_CANCELLATION * abs(volume)))
        return depth;
    const float scale = coppice_normalizer(coppice_max3(max(max(abs(a), abs(b)), abs(offset))));
    return coppice_precise_plane_depth(leaf, second, ray.origin, direction, scale);
}

#endif

#endif
