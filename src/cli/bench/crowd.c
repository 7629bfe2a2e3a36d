#include "cli/bench/crowd.h"

#include "cli/common/command.h"
#include "cli/common/vector.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define BOXES_PER_VOLUME 0.5f
#define STEP_LENGTH 0.1f
#define RAY_LENGTH 5.0f

static VkAabbPositionsKHR box_at(vec3 low, vec3 size)
{
    return (VkAabbPositionsKHR){low.x, low.y, low.z, low.x + size.x, low.y + size.y, low.z + size.z};
}

/* With no branch, which the processor would guess wrongly half the time. */
static bool overlap(const VkAabbPositionsKHR *a, const VkAabbPositionsKHR *b)
{
    return (a->minX <= b->maxX) & (b->minX <= a->maxX) & (a->minY <= b->maxY) & (b->minY <= a->maxY) &
           (a->minZ <= b->maxZ) & (b->minZ <= a->maxZ);
}

/* The test of docs/broadphase.md, for finite values. */
static bool meets(const CoppiceRay *ray, const VkAabbPositionsKHR *box)
{
    const float low[] = {box->minX, box->minY, box->minZ}, high[] = {box->maxX, box->maxY, box->maxZ};
    float entry = ray->t_min, exit = ray->t_max;
    for (int i = 0; i < 3 && entry <= exit; i++) {
        float origin = ray->origin[i], direction = ray->direction[i];
        if (fabsf(direction) >= FLT_MIN) {
            float slope = 1 / direction, a = (low[i] - origin) * slope, b = (high[i] - origin) * slope;
            entry = fmaxf(entry, fminf(a, b));
            exit = fminf(exit, fmaxf(a, b));
        } else if (origin < low[i] || origin > high[i]) {
            return false;
        }
    }
    return entry <= exit;
}

static uint64_t hash(uint32_t index)
{
    uint64_t state = index;
    uint64_t bits = random_bits(&state);
    return bits * bits + 1;
}

static uint32_t sample_stride(const struct crowd *crowd)
{
    return (crowd->count + CROWD_SAMPLES - 1) / CROWD_SAMPLES;
}

/* The samples are counted back from the last box, so that the ground is one. */
static void tally(const struct crowd *crowd, uint64_t sums[CROWD_SAMPLES], uint32_t index, uint32_t met)
{
    uint32_t from_end = crowd->count - 1 - index, stride = sample_stride(crowd);
    if (from_end % stride == 0)
        sums[from_end / stride] += hash(met);
}

static void search_by_brute_force(struct crowd *crowd, uint32_t index)
{
    const CoppiceRay *ray = &crowd->rays[index];
    const float reach = 1.01f * RAY_LENGTH;
    const VkAabbPositionsKHR round_ray =
        box_at((vec3){ray->origin[0] - reach, ray->origin[1] - reach, ray->origin[2] - reach},
               (vec3){2 * reach, 2 * reach, 2 * reach});
    for (uint32_t i = 0; i < crowd->count; i++) {
        if (overlap(&crowd->after[index], &crowd->after[i]) && i != index)
            tally(crowd, crowd->box_sums, index, i);
        if (overlap(&round_ray, &crowd->after[i]) && meets(ray, &crowd->after[i]))
            tally(crowd, crowd->ray_sums, index, i);
    }
}

/* Boxes strewn through a cube in no order. The last is the ground. */
struct crowd crowd_create(uint32_t count)
{
    struct crowd crowd = {
        .count = count,
        .before = allocate(count, sizeof(*crowd.before)),
        .after = allocate(count, sizeof(*crowd.after)),
        .rays = allocate(count, sizeof(*crowd.rays)),
    };
    float side = cbrtf((float)count / BOXES_PER_VOLUME);
    uint64_t random = 1;
    for (uint32_t i = 0; i < count; i++) {
        vec3 place = random_point(&random, 0, side), size = random_point(&random, 0.5f, 1.5f);
        vec3 way = random_direction(&random);
        crowd.before[i] = box_at(place, size);
        crowd.after[i] = box_at(along(place, way, STEP_LENGTH), size);
        crowd.rays[i] = (CoppiceRay){{place.x, place.y, place.z}, 0, {way.x, way.y, way.z}, RAY_LENGTH};
    }
    crowd.before[count - 1] = crowd.after[count - 1] = box_at((vec3){0, 0, 0}, (vec3){side, 1, side});
    for (uint32_t from_end = 0; from_end < count; from_end += sample_stride(&crowd))
        search_by_brute_force(&crowd, count - 1 - from_end);
    return crowd;
}

void crowd_destroy(const struct crowd *crowd)
{
    free(crowd->before);
    free(crowd->after);
    free(crowd->rays);
}

const char *crowd_judge(const struct crowd *crowd, bool of_rays, const CoppicePair *pairs, uint32_t count)
{
    uint64_t sums[CROWD_SAMPLES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = pairs[i].first, second = pairs[i].second;
        if (second >= crowd->count || first >= (of_rays ? crowd->count : second))
            return "a pair's indices are out of range or out of order";
        const VkAabbPositionsKHR *box = &crowd->after[second];
        if (!(of_rays ? meets(&crowd->rays[first], box) : overlap(&crowd->after[first], box)))
            return "a pair does not touch";
        tally(crowd, sums, first, second);
        if (!of_rays)
            tally(crowd, sums, second, first);
    }
    bool same = memcmp(sums, of_rays ? crowd->ray_sums : crowd->box_sums, sizeof(sums)) == 0;
    return same ? NULL : "a pair is missing, or is listed twice";
}
