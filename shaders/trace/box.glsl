// Conservative tests of a ray against boxes.
#ifndef COPPICE_BOX_GLSL
#define COPPICE_BOX_GLSL

#include "../lib/structure.glsl"
#include "../trace/ray.glsl"
#include "../trace/variant.glsl"

// Boxes grow by this share of their distance. That covers the rounding here and in the triangle test, so
// a ray that the triangle test gives to a triangle always reaches it.
const float COPPICE_MARGIN = exp2(-21.0);

#if BYTES == 0
const float COPPICE_BYTE_BIAS = 0.0;
vec4 coppice_biased_bytes(const uint word) { return vec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 0xffu); }
#elif BYTES == 1
const float COPPICE_BYTE_BIAS = 32768.0;
vec4 coppice_biased_bytes(const uint word)
{
    return uintBitsToFloat(uvec4(word << 8, word, word >> 8, word >> 16) & 0xff00u | 0x47000000u);
}
#elif BYTES == 2
const float COPPICE_BYTE_BIAS = 1024.0;
vec4 coppice_biased_bytes(const uint word)
{
    const vec2 even = unpackHalf2x16(word & 0x00ff00ffu | 0x64006400u);
    const vec2 odd = unpackHalf2x16((word >> 8) & 0x00ff00ffu | 0x64006400u);
    return vec4(even.x, odd.x, even.y, odd.y);
}
#elif BYTES == 3
const float COPPICE_BYTE_BIAS = 32768.0;
vec4 coppice_biased_bytes(const uint word)
{
    return uintBitsToFloat(uvec4(bitfieldInsert(0x47000000u, word, 8, 8), bitfieldInsert(0x47000000u, word >> 8, 8, 8),
        bitfieldInsert(0x47000000u, word >> 16, 8, 8), bitfieldInsert(0x47000000u, word >> 24, 8, 8)));
}
#endif

#if HALF == 1
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
uint coppice_test_node(const CoppiceNode node, const CoppiceRay ray, const float tmin, const float tmax, out uint distances[8])
{
    const vec3 scale = coppice_node_scale(node), offset = node.origin - ray.origin;
    const vec3 margin = coppice_max3(abs(offset) + 256.0 * scale) * COPPICE_MARGIN * abs(ray.inverse);
    const vec3 slope = scale * ray.inverse, start = offset * ray.inverse;
    const vec3 half_span = 127.5 * abs(slope) + margin;
    const float entry = max(coppice_max3(start + 127.5 * slope - half_span), tmin);
    const vec3 per_span = exp2(-14.0) / half_span;
    const float zoom = coppice_max3(per_span);
    const vec3 zooms = min(per_span * exp2(12.0), zoom);
    const vec3 pad = margin + half_span * (1.0 / 384.0);
    const vec3 steps = slope * zooms * exp2(24.0), enter = (start - entry - pad) * zooms, leave = (start - entry + pad) * zooms;
    const f16vec2 sx = f16vec2(steps.x), sy = f16vec2(steps.y), sz = f16vec2(steps.z);
    const f16vec2 ex = f16vec2(enter.x), ey = f16vec2(enter.y), ez = f16vec2(enter.z);
    const f16vec2 lx = f16vec2(leave.x), ly = f16vec2(leave.y), lz = f16vec2(leave.z);
    const f16vec2 limit = f16vec2((tmax - entry) * zoom + exp2(-23.0));
    const bvec3 descends = lessThan(ray.inverse, vec3(0.0));

    uint misses = 0u;
    [[unroll]] for (int side = 0; side < 2; side++) {
        const uvec3 low = uvec3(node.low_x[side], node.low_y[side], node.low_z[side]);
        const uvec3 high = uvec3(node.high_x[side], node.high_y[side], node.high_z[side]);
        const uvec3 near = mix(low, high, descends), far = mix(high, low, descends);
        [[unroll]] for (int odd = 0; odd < 2; odd++) {
            const uvec3 n = near >> 8 * odd & 0x00ff00ffu, f = far >> 8 * odd & 0x00ff00ffu;
            const f16vec2 first = max(max(fma(unpackFloat2x16(n.x), sx, ex), fma(unpackFloat2x16(n.y), sy, ey)),
                                      max(fma(unpackFloat2x16(n.z), sz, ez), f16vec2(0.0)));
            const f16vec2 last = min(min(fma(unpackFloat2x16(f.x), sx, lx), fma(unpackFloat2x16(f.y), sy, ly)),
                                     min(fma(unpackFloat2x16(f.z), sz, lz), limit));
            distances[4 * side + odd] = packFloat2x16(first) << 16;
            distances[4 * side + odd + 2] = packFloat2x16(first);
            misses |= packFloat2x16(last - first) >> 15 - 4 * side - odd & 0x10001u << 4 * side + odd;
        }
    }
    return ~(misses | misses >> 14) & 0xffu;
}
#else
// A bit for each slot whose box the ray meets within [tmin, tmax]. An empty slot may be among them.
uint coppice_test_node(const CoppiceNode node, const CoppiceRay ray, const float tmin, const float tmax, out uint distances[8])
{
    const vec3 scale = coppice_node_scale(node), offset = node.origin - ray.origin;
    const vec3 margin = coppice_max3(abs(offset) + 256.0 * scale) * COPPICE_MARGIN +
                        scale * (COPPICE_BYTE_BIAS * COPPICE_MARGIN);
    const vec3 slope = scale * ray.inverse, start = (offset - COPPICE_BYTE_BIAS * scale) * ray.inverse;
    const vec3 enter = start - margin * abs(ray.inverse), leave = start + margin * abs(ray.inverse);
    const bvec3 descends = lessThan(ray.inverse, vec3(0.0));

    uint misses = 0u;
    [[unroll]] for (int side = 1; side >= 0; side--) {
        const uvec3 low = uvec3(node.low_x[side], node.low_y[side], node.low_z[side]);
        const uvec3 high = uvec3(node.high_x[side], node.high_y[side], node.high_z[side]);
        const uvec3 near = mix(low, high, descends), far = mix(high, low, descends);
        const vec4 nx = coppice_biased_bytes(near.x) * slope.x + enter.x;
        const vec4 ny = coppice_biased_bytes(near.y) * slope.y + enter.y;
        const vec4 nz = coppice_biased_bytes(near.z) * slope.z + enter.z;
        const vec4 fx = coppice_biased_bytes(far.x) * slope.x + leave.x;
        const vec4 fy = coppice_biased_bytes(far.y) * slope.y + leave.y;
        const vec4 fz = coppice_biased_bytes(far.z) * slope.z + leave.z;
#if COMPARE == 0
        const vec4 first = max(max(nx, ny), max(nz, tmin)), last = min(min(fx, fy), min(fz, tmax));
        [[unroll]] for (int i = 3; i >= 0; i--)
            if (first[i] > last[i]) misses |= 1u << (4 * side + i);
#elif COMPARE == 1
        const ivec4 first = max(max(max(floatBitsToInt(nx), floatBitsToInt(ny)), floatBitsToInt(nz)), floatBitsToInt(tmin));
        const ivec4 last = min(min(min(floatBitsToInt(fx), floatBitsToInt(fy)), floatBitsToInt(fz)), floatBitsToInt(tmax));
        const uvec4 signs = floatBitsToUint(intBitsToFloat(last) - intBitsToFloat(first));
        [[unroll]] for (int i = 3; i >= 0; i--)
            misses = misses << 1 | signs[i] >> 31;
#elif COMPARE == 2
        const vec4 first = max(max(nx, ny), nz), last = min(min(fx, fy), fz);
        const uvec4 signs = floatBitsToUint(last - first) | floatBitsToUint(tmax - first) | floatBitsToUint(last - tmin);
        [[unroll]] for (int i = 3; i >= 0; i--)
            misses = misses << 1 | signs[i] >> 31;
#endif
        [[unroll]] for (int i = 0; i < 4; i++)
#if COMPARE == 1
            distances[4 * side + i] = uint(first[i]);
#else
            distances[4 * side + i] = floatBitsToUint(first[i]);
#endif
    }
    return ~misses & 0xffu;
}
#endif

// The leaf's axes are in the ray's order.
bool coppice_test_box(const CoppiceLeaf leaf, const CoppiceRay ray, const float tmin, const float tmax)
{
    const vec3 origin = coppice_permute(ray, ray.origin), inverse = coppice_permute(ray, ray.inverse);
    const vec3 a = coppice_vertex(leaf, 0u) - origin, b = coppice_vertex(leaf, 1u) - origin;
    const float margin = coppice_max3(max(abs(a), abs(b))) * COPPICE_MARGIN;
    const vec3 ta = (a - margin) * inverse, tb = (b + margin) * inverse;
    return max(coppice_max3(min(ta, tb)), tmin) <= min(coppice_min3(max(ta, tb)), tmax);
}

#endif
