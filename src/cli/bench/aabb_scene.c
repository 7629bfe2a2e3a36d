#include "cli/bench/aabb_scene.h"

#include "cli/common/command.h"
#include "cli/common/vector.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define AABBS_PER_VOLUME 0.5f
#define STEP_LENGTH 0.1f
#define RAY_LENGTH 5.0f

static VkAabbPositionsKHR make_aabb(vec3 low, vec3 size)
{
    return (VkAabbPositionsKHR){low.x, low.y, low.z, low.x + size.x, low.y + size.y, low.z + size.z};
}

/* Branchless: a branch here would be mispredicted half the time. */
static bool aabbs_overlap(const VkAabbPositionsKHR *a, const VkAabbPositionsKHR *b)
{
    return (a->minX <= b->maxX) & (b->minX <= a->maxX) & (a->minY <= b->maxY) & (b->minY <= a->maxY) &
           (a->minZ <= b->maxZ) & (b->minZ <= a->maxZ);
}

/* The test of docs/broadphase.md, for finite values. */
static bool ray_hits_aabb(const CoppiceRay *ray, const VkAabbPositionsKHR *box)
{
    const float low[] = {box->minX, box->minY, box->minZ}, high[] = {box->maxX, box->maxY, box->maxZ};
    float entry = ray->t_min, exit = ray->t_max;
    for (int i = 0; i < 3 && entry <= exit; i++) {
        float origin = ray->origin[i], direction = ray->direction[i];
        if (fabsf(direction) >= FLT_MIN) {
            float inverse = 1 / direction, a = (low[i] - origin) * inverse, b = (high[i] - origin) * inverse;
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

static uint32_t sample_stride(const struct aabb_scene *scene)
{
    return (scene->count + AABB_SCENE_SAMPLES - 1) / AABB_SCENE_SAMPLES;
}

/* The samples are counted back from the last AABB, so that the ground is one of them. */
static void add_to_checksum(const struct aabb_scene *scene, uint64_t checksums[AABB_SCENE_SAMPLES],
                            uint32_t index, uint32_t other)
{
    uint32_t from_end = scene->count - 1 - index, stride = sample_stride(scene);
    if (from_end % stride == 0)
        checksums[from_end / stride] += hash(other);
}

static void search_by_brute_force(struct aabb_scene *scene, uint32_t index)
{
    const CoppiceRay *ray = &scene->rays[index];
    const float reach = 1.01f * RAY_LENGTH;
    const VkAabbPositionsKHR ray_bounds =
        make_aabb((vec3){ray->origin[0] - reach, ray->origin[1] - reach, ray->origin[2] - reach},
                  (vec3){2 * reach, 2 * reach, 2 * reach});
    for (uint32_t i = 0; i < scene->count; i++) {
        if (aabbs_overlap(&scene->after[index], &scene->after[i]) && i != index)
            add_to_checksum(scene, scene->aabb_checksums, index, i);
        if (aabbs_overlap(&ray_bounds, &scene->after[i]) && ray_hits_aabb(ray, &scene->after[i]))
            add_to_checksum(scene, scene->ray_checksums, index, i);
    }
}

/* AABBs at random positions in a cube. The last is the ground. */
struct aabb_scene aabb_scene_create(uint32_t count)
{
    struct aabb_scene scene = {
        .count = count,
        .before = allocate(count, sizeof(*scene.before)),
        .after = allocate(count, sizeof(*scene.after)),
        .rays = allocate(count, sizeof(*scene.rays)),
    };
    float side = cbrtf((float)count / AABBS_PER_VOLUME);
    uint64_t random = 1;
    for (uint32_t i = 0; i < count; i++) {
        vec3 position = random_point(&random, 0, side), size = random_point(&random, 0.5f, 1.5f);
        vec3 direction = random_direction(&random);
        scene.before[i] = make_aabb(position, size);
        scene.after[i] = make_aabb(add_scaled(position, direction, STEP_LENGTH), size);
        scene.rays[i] = (CoppiceRay){
            {position.x, position.y, position.z}, 0, {direction.x, direction.y, direction.z}, RAY_LENGTH};
    }
    scene.before[count - 1] = scene.after[count - 1] = make_aabb((vec3){0, 0, 0}, (vec3){side, 1, side});
    for (uint32_t from_end = 0; from_end < count; from_end += sample_stride(&scene))
        search_by_brute_force(&scene, count - 1 - from_end);
    return scene;
}

void aabb_scene_destroy(const struct aabb_scene *scene)
{
    free(scene->before);
    free(scene->after);
    free(scene->rays);
}

const char *aabb_scene_check_pairs(const struct aabb_scene *scene, bool ray_pairs, const CoppicePair *pairs,
                                   uint32_t count)
{
    uint64_t checksums[AABB_SCENE_SAMPLES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = pairs[i].first, second = pairs[i].second;
        if (second >= scene->count || first >= (ray_pairs ? scene->count : second))
            return "a pair's indices are out of range or out of order";
        const VkAabbPositionsKHR *box = &scene->after[second];
        if (!(ray_pairs ? ray_hits_aabb(&scene->rays[first], box) : aabbs_overlap(&scene->after[first], box)))
            return "a pair does not touch";
        add_to_checksum(scene, checksums, first, second);
        if (!ray_pairs)
            add_to_checksum(scene, checksums, second, first);
    }
    bool same =
        memcmp(checksums, ray_pairs ? scene->ray_checksums : scene->aabb_checksums, sizeof(checksums)) == 0;
    return same ? NULL : "a pair is missing, or is listed twice";
}
