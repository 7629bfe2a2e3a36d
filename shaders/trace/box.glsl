// Conservative tests of a ray against boxes.
#ifndef COPPICE_BOX_GLSL
#define COPPICE_BOX_GLSL

#include "../lib/structure.glsl"
#include "../trace/ray.glsl"

// Boxes grow by this share of their distance. That covers the rounding here and in the triangle test, so
// a ray that the triangle test gives to a triangle always reaches it.
const float COPPICE_MARGIN = exp2(-21.0);

vec4 coppice_bytes(const uint word)
{
    return vec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 0xffu);
}

// A bit for each slot whose box the ray meets within [tmin, tmax]. An empty slot may be among them.
uint coppice_test_node(const CoppiceNode node, const CoppiceAimedRay ray, const float tmin, const float tmax)
{
    const vec3 scale = coppice_node_scale(node), offset = node.origin - ray.origin;
    const float margin = coppice_max3(abs(offset) + 256.0 * scale) * COPPICE_MARGIN;
    const vec3 slope = scale * ray.inverse, start = offset * ray.inverse;
    const vec3 enter = start - margin * abs(ray.inverse), leave = start + margin * abs(ray.inverse);
    const bvec3 descends = lessThan(ray.inverse, vec3(0.0));

    uint hits = 0u;
    [[unroll]] for (int side = 0; side < 2; side++) {
        const uvec3 low = uvec3(node.low_x[side], node.low_y[side], node.low_z[side]);
        const uvec3 high = uvec3(node.high_x[side], node.high_y[side], node.high_z[side]);
        const uvec3 near = mix(low, high, descends), far = mix(high, low, descends);
        const vec4 nx = coppice_bytes(near.x) * slope.x + enter.x;
        const vec4 ny = coppice_bytes(near.y) * slope.y + enter.y;
        const vec4 nz = coppice_bytes(near.z) * slope.z + enter.z;
        const vec4 fx = coppice_bytes(far.x) * slope.x + leave.x;
        const vec4 fy = coppice_bytes(far.y) * slope.y + leave.y;
        const vec4 fz = coppice_bytes(far.z) * slope.z + leave.z;
        const vec4 first = max(max(nx, ny), max(nz, tmin)), last = min(min(fx, fy), min(fz, tmax));
        [[unroll]] for (int i = 0; i < 4; i++) {
            if (first[i] <= last[i])
                hits |= 1u << 4 * side + i;
        }
    }
    return hits;
}

// The leaf's axes are in the ray's order.
bool coppice_test_box(const CoppiceLeaf leaf, const CoppiceAimedRay ray, const float tmin, const float tmax)
{
    const vec3 origin = coppice_permute(ray, ray.origin), inverse = coppice_permute(ray, ray.inverse);
    const vec3 a = coppice_vertex(leaf, 0u) - origin, b = coppice_vertex(leaf, 1u) - origin;
    const float margin = coppice_max3(max(abs(a), abs(b))) * COPPICE_MARGIN;
    const vec3 ta = (a - margin) * inverse, tb = (b + margin) * inverse;
    return max(coppice_max3(min(ta, tb)), tmin) <= min(coppice_min3(max(ta, tb)), tmax);
}

#endif
