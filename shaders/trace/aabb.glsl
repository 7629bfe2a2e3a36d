// Conservative tests of a ray against AABBs.
#ifndef COPPICE_AABB_GLSL
#define COPPICE_AABB_GLSL

#include "../lib/structure.glsl"
#include "../trace/ray.glsl"

// The part of an AABB's margin that all axes share. The triangle test shears each corner along the ray, so a
// node's step along one axis adds rounding on the others.
float coppice_shared_margin(const CoppicePreparedRay ray, const vec3 offset, const vec3 scale)
{
    return coppice_max3(abs(offset) * coppice_margin_factor(ray) + scale) * COPPICE_SIZE_MARGIN;
}

// Where the ray meets four planes, one for each byte, as the bits of floats. NVIDIA converts a byte in one step, but
// in a slow unit. The second byte stays in its place, as a whole word is converted in another.
ivec4 coppice_plane_distances(const uint word, const float slope, const float start)
{
    const vec4 steps = vec4(word & 0xffu, word & 0xff00u, bitfieldExtract(word, 16, 8), word >> 24);
    return floatBitsToInt(steps * (slope * vec4(1.0, exp2(-8.0), 1.0, 1.0)) + start);
}

// A bit for each slot whose AABB the ray meets within [tmin, tmax]. An empty slot may be among them.
uint coppice_test_node(const CoppiceNode node, const CoppicePreparedRay ray, const float tmin, const float tmax)
{
    const vec3 scale = coppice_node_scale(node), offset = node.origin - ray.origin;
    const float margin = coppice_shared_margin(ray, offset, scale);
    const vec3 slope = scale * ray.inverse, start = offset * ray.inverse;
    // Distances count from tmin, so that no negative one is compared below. The far ends allow for that rounding, and
    // their least offset keeps a ray of no length from depending on the sign of a zero.
    const float far_offset = (abs(tmin) * (4.0 * COPPICE_MARGIN) + exp2(-120.0)) - tmin, end = tmax + far_offset;
    const vec3 enter = start - (margin * abs(ray.inverse) + tmin);
    const vec3 leave = start + (margin * abs(ray.inverse) + far_offset);
    const bvec3 descends = lessThan(ray.inverse, vec3(0.0));

    // Each axis's own margin is a share of t, so one stretch serves all three, on both sides of an AABB (Ize 2013).
    const float STRETCH = 1.0 + 2.0 * COPPICE_MARGIN;

    // The loops count upwards, or else lavapipe 22 leaves them rolled, and they use up its limit on iterations.
    uint misses = 0u;
    [[unroll]] for (int pass = 0; pass < 2; pass++) {
        const int side = 1 - pass;
        const uvec3 low = uvec3(node.low_x[side], node.low_y[side], node.low_z[side]);
        const uvec3 high = uvec3(node.high_x[side], node.high_y[side], node.high_z[side]);
        const uvec3 near = mix(low, high, descends), far = mix(high, low, descends);

        // NVIDIA takes the greatest of three integers in one step. They misorder negative floats alone, and of
        // those only the sign matters. Finishing the near planes first keeps RADV within 64 registers.
        const ivec4 nx = coppice_plane_distances(near.x, slope.x, enter.x);
        const ivec4 ny = coppice_plane_distances(near.y, slope.y, enter.y);
        const ivec4 nz = coppice_plane_distances(near.z, slope.z, enter.z);
        const vec4 first = intBitsToFloat(max(max(max(nx, ny), nz), 0));
        const ivec4 fx = coppice_plane_distances(far.x, slope.x, leave.x);
        const ivec4 fy = coppice_plane_distances(far.y, slope.y, leave.y);
        const ivec4 fz = coppice_plane_distances(far.z, slope.z, leave.z);
        const vec4 last = intBitsToFloat(min(min(min(fx, fy), fz), floatBitsToInt(end)));
        const uvec4 gaps = floatBitsToUint(last * STRETCH - first);
        [[unroll]] for (int i = 0; i < 4; i++)
            misses = (misses << 1) | (gaps[3 - i] >> 31);
    }
    return misses ^ 0xffu;
}

// The axes of the AABB's leaf are in the ray's order.
bool coppice_test_aabb(const vec4 axes[3], const CoppicePreparedRay ray, const float tmin, const float tmax)
{
    const vec3 origin = coppice_permute(ray, ray.origin), inverse = coppice_permute(ray, ray.inverse);
    const vec3 a = vec3(axes[0].x, axes[1].x, axes[2].x) - origin, b = vec3(axes[0].y, axes[1].y, axes[2].y) - origin;
    const vec3 reach = max(abs(a), abs(b));
    const vec3 margin = reach * COPPICE_MARGIN + coppice_shared_margin(ray, reach, vec3(0.0));
    const vec3 ta = (a - margin) * inverse, tb = (b + margin) * inverse;
    return max(coppice_max3(min(ta, tb)), tmin) <= min(coppice_min3(max(ta, tb)), tmax);
}

#endif
