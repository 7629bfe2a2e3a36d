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

// For non-negative numbers. False if `a` is infinite or NaN.
bool coppice_is_below(const float a, const float b)
{
    return floatBitsToUint(a) < min(floatBitsToUint(b), 0x7f800000u);
}

// Twice the signed area of the triangle (0, a, b). Rounding can make it zero, but never flips its
// sign, and swapping a and b negates it exactly.
float coppice_cross(const vec2 a, const vec2 b)
{
    precise float area = a.x * b.y - a.y * b.x;
    return area;
}

// A power of two that brings `magnitude` to about 2^30, where products neither overflow nor vanish.
float coppice_normalizer(const float magnitude)
{
    return uintBitsToFloat(min(284u - (floatBitsToUint(magnitude) >> 23), 254u) << 23);
}

#ifdef COPPICE_64_BIT

// A power of two that brings a double to between 1 and 2, for its conversion to a float.
double coppice_wide_normalizer(const double x)
{
    return packDouble2x32(uvec2(0u, 0x7fe00000u - (unpackDouble2x32(x).y & 0x7ff00000u)));
}

#else

// The rounding error of a * b, which shows in the low word of the significands' product; 0 if a * b is below
// 2^-102. Vulkan's fma need not fuse, and Dekker's splitting slows NVIDIA's tracer by 3 to 9% even where it never runs.
float coppice_product_error(const float a, const float b)
{
    precise float product = a * b;
    const uvec3 bits = floatBitsToUint(vec3(a, b, product));
    const uvec3 exponents = (bits >> 23) & 0xffu, significands = (bits & 0x7fffffu) | 0x800000u;
    const uint dropped = (exponents.z + 150u - exponents.x - exponents.y) & 31u;
    const int rest = int(significands.x * significands.y - (significands.z << dropped));
    const float unit = uintBitsToFloat((bits.z & 0xff800000u) - ((dropped - 1u) << 23));
    return exponents.z > 24u ? float(rest) * exp2(-24.0) * unit : 0.0;
}

// A float pair has twice a float's precision (Dekker 1971): x is a rounded result, and y its rounding error.
// This one is exact, whichever operand is the larger (Knuth's two-sum).
vec2 coppice_exact_difference(const float a, const float b)
{
    precise float high = a - b;
    precise float taken = a - high;
    precise float low = (a - (high + taken)) + (taken - b);
    return vec2(high, low);
}

vec2 coppice_pair_difference(const vec2 a, const vec2 b)
{
    const vec2 leading = coppice_exact_difference(a.x, b.x);
    return vec2(leading.x, leading.y + (a.y - b.y));
}

vec2 coppice_pair_product(const vec2 a, const vec2 b)
{
    precise float high = a.x * b.x;
    return vec2(high, coppice_product_error(a.x, b.x) + (a.x * b.y + a.y * b.x));
}

// As coppice_cross, but zero only if the true area is.
float coppice_exact_cross(const vec2 a, const vec2 b)
{
    const float area = coppice_cross(a, b);
    precise float rest = coppice_product_error(a.x, b.y) - coppice_product_error(a.y, b.x);
    return area != 0.0 ? area : rest;
}

#endif

#endif
