/* Vectors, AABBs, transforms and repeatable random numbers for the scenes that the command makes. */
#ifndef COPPICE_CLI_COMMON_VECTOR_H
#define COPPICE_CLI_COMMON_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define PI 3.14159265f

typedef struct {
    float x, y, z;
} vec3;

struct aabb {
    vec3 low, high;
};

#define EMPTY_AABB ((struct aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
#define UP ((vec3){0, 1, 0})
#define IDENTITY ((VkTransformMatrixKHR){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

static inline vec3 add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 subtract(vec3 a, vec3 b)
{
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 scale(vec3 a, float factor)
{
    return (vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline vec3 add_scaled(vec3 origin, vec3 direction, float distance)
{
    return add(origin, scale(direction, distance));
}

static inline float dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float length(vec3 a)
{
    return (float)sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
}

static inline vec3 normalize(vec3 a)
{
    return scale(a, 1 / length(a));
}

static inline bool is_finite(vec3 point)
{
    return isfinite(point.x) && isfinite(point.y) && isfinite(point.z);
}

/* Ignores a coordinate that is NaN. */
static inline void aabb_grow(struct aabb *aabb, vec3 point)
{
    aabb->low.x = point.x < aabb->low.x ? point.x : aabb->low.x;
    aabb->low.y = point.y < aabb->low.y ? point.y : aabb->low.y;
    aabb->low.z = point.z < aabb->low.z ? point.z : aabb->low.z;
    aabb->high.x = point.x > aabb->high.x ? point.x : aabb->high.x;
    aabb->high.y = point.y > aabb->high.y ? point.y : aabb->high.y;
    aabb->high.z = point.z > aabb->high.z ? point.z : aabb->high.z;
}

static inline vec3 aabb_size(struct aabb aabb)
{
    return subtract(aabb.high, aabb.low);
}

static inline vec3 aabb_centre(struct aabb aabb)
{
    return add_scaled(aabb.low, aabb_size(aabb), 0.5f);
}

static inline vec3 transform_point(const VkTransformMatrixKHR *transform, vec3 point)
{
    float result[3];
    for (int i = 0; i < 3; i++) {
        const float *row = transform->matrix[i];
        result[i] = row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
    }
    return (vec3){result[0], result[1], result[2]};
}

/* A unit vector at right angles to `axis`, `angle` radians round it. */
static inline vec3 perpendicular(vec3 axis, float angle)
{
    vec3 first = normalize(cross(axis, fabsf(axis.x) < 0.7f ? (vec3){1, 0, 0} : UP));
    return add_scaled(scale(first, cosf(angle)), cross(axis, first), sinf(angle));
}

/* Puts an object at `origin` with its y axis along the unit vector `up`, rotated about it and scaled. */
static inline VkTransformMatrixKHR make_transform(vec3 origin, vec3 up, float turn, float size)
{
    vec3 x = scale(perpendicular(up, turn), size), y = scale(up, size), z = cross(x, up);
    return (VkTransformMatrixKHR){
        {{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}}};
}

/* The high half of Knuth's 64-bit linear congruential generator. */
static inline uint32_t random_bits(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits(state) * limit >> 32);
}

static inline float random_between(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)(random_bits(state) >> 8) * 0x1p-24f;
}

static inline vec3 random_point(uint64_t *state, float low, float high)
{
    float x = random_between(state, low, high), y = random_between(state, low, high);
    return (vec3){x, y, random_between(state, low, high)};
}

static inline vec3 random_direction(uint64_t *state)
{
    float y = random_between(state, -1, 1), angle = random_between(state, 0, 2 * PI);
    float radius = sqrtf(1 - y * y);
    return (vec3){radius * cosf(angle), y, radius * sinf(angle)};
}

#endif
