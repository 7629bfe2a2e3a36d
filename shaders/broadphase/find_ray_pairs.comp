// Each ray traverses the BVH from the root. Nodes and leaves get the same slab test, in which rounding never
// makes a larger AABB give a shorter interval, so a node hides no leaf that would pass.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "broadphase/search.glsl"

layout(buffer_reference, buffer_reference_align = 16) readonly buffer RayAt { vec4 origin_and_min, direction_and_max; };

layout(push_constant) uniform Arguments {
    uvec2 bvh;
    CountAt count;
    uvec2 pairs;
    uint capacity;
    uint searches_per_group;
    uvec2 rays;
    uint ray_count;
};

uint ray_index;
vec3 origin, inverse_direction;
bvec3 parallel;
float t_min, t_max;

// 1 / v rounded to nearest, which a device's division need not be, for magnitudes from 2^-126 to below 2^126.
vec3 reciprocal(const vec3 v)
{
    const uvec3 bits = floatBitsToUint(v), divisor = (bits & 0x7fffffu) | 0x800000u;
    uvec3 quotient = uvec3(0u), remainder = uvec3(0x800000u);
    [[unroll]] for (uint i = 0u; i < 26u; i++) {
        const uvec3 digit = uvec3(greaterThanEqual(remainder, divisor));
        quotient = (quotient << 1) | digit;
        remainder = (remainder - digit * divisor) << 1;
    }
    // No quotient lies half way between two floats. Its leading bit adds to the exponent.
    return uintBitsToFloat((bits & 0x80000000u) | ((252u << 23) - (bits & 0x7f800000u) + ((quotient + 1u) >> 1)));
}

// Returns whether the ray can hit anything.
bool load_ray(const uint index)
{
    RayAt at = RayAt(coppice_element(rays, index, 32u));
    const vec4 start = at.origin_and_min, direction = at.direction_and_max;
    const uvec3 exponent = (floatBitsToUint(direction.xyz) >> 23) & 0xffu;
    ray_index = index;
    origin = start.xyz;
    parallel = equal(exponent, uvec3(0u));
    inverse_direction = reciprocal(mix(direction.xyz, vec3(1.0), parallel));
    t_min = start.w;
    t_max = direction.w;
    return coppice_is_finite(origin) && all(lessThan(exponent, uvec3(253u))) && !coppice_is_nan(t_min) &&
           !coppice_is_nan(t_max);
}

bool ray_hits(const Aabb aabb)
{
    precise vec3 a = (aabb.low - origin) * inverse_direction, b = (aabb.high - origin) * inverse_direction;
    const vec3 entry = mix(min(a, b), vec3(t_min), parallel), exit = mix(max(a, b), vec3(t_max), parallel);
    const bool between = contains(aabb, mix(aabb.low, origin, parallel));
    return between && max(coppice_max3(entry), t_min) <= min(coppice_min3(exit), t_max);
}

// A side that the builder may have clamped is taken to be infinite.
uint hit_slots(const CoppiceNode node)
{
    const vec3 scale = coppice_node_scale(node), slack = max(scale * QUANTISATION_SLACK, exp2(-125.0));
    const vec3 infinity = uintBitsToFloat(uvec3(0x7f800000u));
    CoppiceNode centred = node;
    centred.origin = vec3(0.0);

    uint hits = 0u;
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const Aabb offsets = child_aabb(centred, slot);
        precise vec3 low = node.origin + (offsets.low - slack), high = node.origin + (offsets.high + slack);
        hits |= uint(ray_hits(Aabb(mix(low, -infinity, lessThanEqual(low, vec3(-MAX_COORDINATE))),
                              mix(high, infinity, greaterThanEqual(high, vec3(MAX_COORDINATE)))))) << slot;
    }
    return hits;
}

bool test_leaf(const CoppiceLeaf leaf, out uvec2 pair)
{
    pair = uvec2(ray_index, leaf.first_primitive);
    return is_active(body_of(leaf)) && ray_hits(aabb_of(leaf));
}

#include "broadphase/traverse.glsl"

void main()
{
    const uint begin = group_index() * searches_per_group, end = min(begin + searches_per_group, ray_count);
    for (uint first = begin + THREAD - LANE; first < end; first += GROUP_SIZE) {
        Visit start = from_root();
        if (!load_ray(min(first + LANE, end - 1u)) || first + LANE >= end)
            start.node = NONE;
        traverse(start);
    }
    finish_list(searches_per_group);
}
