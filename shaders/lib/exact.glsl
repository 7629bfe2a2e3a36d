// Floating-point predicates that hold whatever a driver assumes of NaN, and whether or not it fuses.
#ifndef COPPICE_EXACT_GLSL
#define COPPICE_EXACT_GLSL

float coppice_min3(const vec3 v) { return min(min(v.x, v.y), v.z); }
float coppice_max3(const vec3 v) { return max(max(v.x, v.y), v.z); }

bool coppice_is_nan(const float x)
{
    return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u;
}

bool coppice_is_finite(const vec3 v)
{
    return all(lessThan(floatBitsToUint(v) & 0x7fffffffu, uvec3(0x7f800000u)));
}

// Twice the signed area of the triangle (0, a, b). Rounding can make it zero, but never flips its
// sign, and swapping a and b negates it exactly.
float coppice_cross(const vec2 a, const vec2 b)
{
    precise float area = a.x * b.y - a.y * b.x;
    return area;
}

// What rounding took from a * b (Dekker 1971).
float coppice_product_error(const float a, const float b)
{
    const vec2 high = uintBitsToFloat((floatBitsToUint(vec2(a, b)) + 0x800u) & 0xfffff000u);
    precise vec2 low = vec2(a, b) - high;
    precise float error = (((high.x * high.y - a * b) + high.x * low.y) + low.x * high.y) + low.x * low.y;
    return error;
}

// As coppice_cross, but zero only if the true area is.
float coppice_exact_cross(const vec2 a, const vec2 b)
{
    const float area = coppice_cross(a, b);
    precise float rest = coppice_product_error(a.x, b.y) - coppice_product_error(a.y, b.x);
    return area != 0.0 ? area : rest;
}

// A power of two that brings `magnitude` to about 2^30, where products neither overflow nor vanish.
float coppice_normalizer(const float magnitude)
{
    return uintBitsToFloat(min(284u - (floatBitsToUint(magnitude) >> 23), 254u) << 23);
}

#endif
