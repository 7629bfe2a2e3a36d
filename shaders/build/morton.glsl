// Morton keys in which each bit halves the cell's longest side, so that a flat scene wastes none.
#ifndef MORTON_GLSL
#define MORTON_GLSL

#include "build/scratch.glsl"

// Takes the next eight bits, and moves into the cell that they name.
uint next_digit(inout vec3 point, inout vec3 size)
{
    uint digit = 0u;
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        const bool x = size.x >= max(size.y, size.z), y = !x && size.y >= size.z;
        const vec3 cut = mix(vec3(0.0), 0.5 * size, bvec3(x, y, !x && !y));
        size -= cut;
        const bool above = all(greaterThanEqual(point, cut));
        point -= above ? cut : vec3(0.0);
        digit = (digit << 1) | uint(above);
    }
    return digit;
}

// Up to five digits, from the top of y downwards. Where there are several regions, they begin with the region's.
uvec2 morton_key(const vec3 centre, const uint digits)
{
    const uint region_count = TOTALS.region_count;
    uint region = 0u;
    for (uint i = 1u; i < region_count; i++)
        region = contains(TOTALS.regions[i], centre) ? i : region;

    const Aabb grid = TOTALS.regions[region];
    vec3 point = max(centre - grid.low, 0.0), size = grid.high - grid.low;
    uvec2 key = uvec2(0u);
    [[dont_unroll]] for (uint i = 0u; i < digits; i++)
        key = uvec2(key.x << 8, (key.y << 8) | (key.x >> 24)) | uvec2(next_digit(point, size) << 24, 0u);
    key = digits > 4u ? key : uvec2(0u, ((key.y << 8) | (key.x >> 24)) << (32u - 8u * min(digits, 4u)));

    const uint shift = findMSB(region_count - 1u) + 1;
    return shift == 0u ? key : (key >> shift) | (uvec2(key.y, region) << (32u - shift));
}

#endif
