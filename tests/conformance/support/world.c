#include "world.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void count_errors(void *user, CoppiceLogLevel level, const char *line)
{
    (void)line;
    ((World *)user)->logged_errors += level == COPPICE_LOG_ERROR;
}

static void destroy_library(void *library)
{
    coppice_device_destroy(library);
}

static void destroy_recorder(void *recorder)
{
    device_abandon_commands();
    coppice_recorder_destroy(recorder);
}

World *world_on_this_device(CoppiceBuilder builder)
{
    World *world = allocate(1, sizeof *world);
    CoppiceDeviceInfo info = library_info();
    info.allocator = device.allocator;
    info.log = count_errors;
    info.log_user = world;
    info.builder = builder;
    CHECK_ALLOCATING(coppice_device_create(&info, &world->library));
    defer(destroy_library, world->library);
    return world;
}

World *world_create_with(CoppiceBuilder builder)
{
    device_push(&(DeviceOptions){.without_layer = true});
    return world_on_this_device(builder);
}

World *world_create(void)
{
    return world_create_with(COPPICE_BUILDER_AUTOMATIC);
}

CoppiceRecorder *world_recorder(World *world)
{
    CoppiceRecorder *recorder;
    CHECK(coppice_recorder_create(world->library, commands(), &recorder));
    defer(destroy_recorder, recorder);
    return recorder;
}

void world_plan(World *world, const Body *bodies, uint32_t count)
{
    CoppiceBroadphase *broadphase = &world->broadphase;
    *broadphase =
        (CoppiceBroadphase){.size = sizeof *broadphase, .box_count = count, .box_stride = sizeof(Body)};
    VkDeviceSize tree_size, scratch_size;
    CHECK(coppice_get_broadphase_sizes(world->library, broadphase, &tree_size, &scratch_size));
    world->bodies = bodies;
    world->scratch = buffer_create("scratch", scratch_size, COPPICE_SCRATCH_ALIGNMENT);
    broadphase->scratch = world->scratch.address;
    broadphase->tree = buffer_create("tree", tree_size, 0).address;
    if (count > 0) {
        world->aabbs = buffer_with_data("AABBs", bodies, count * sizeof(Body), 4);
        broadphase->boxes = world->aabbs.address;
    }
}

void world_build(World *world, const Body *bodies, uint32_t count)
{
    world_plan(world, bodies, count);
    CHECK(coppice_cmd_build_broadphase(world_recorder(world), &world->broadphase));
    submit();
}

void world_refit(World *world)
{
    if (world->broadphase.box_count > 0)
        buffer_write(world->aabbs, world->bodies);
    CHECK(coppice_cmd_refit_broadphase(world_recorder(world), &world->broadphase));
    submit();
}

int compare_pairs(const void *a, const void *b)
{
    const CoppicePair *p = a, *q = b;
    if (p->first != q->first)
        return p->first < q->first ? -1 : 1;
    return (p->second > q->second) - (p->second < q->second);
}

Pairs find_pairs(World *world, const CoppiceRay *rays, uint32_t ray_count, uint32_t capacity)
{
    const Buffer output = buffer_create("pairs", sizeof(uint64_t) + capacity * sizeof(CoppicePair), 8);
    const CoppicePairList list = {output.address, capacity ? output.address + sizeof(uint64_t) : 0, capacity};
    buffer_poison(world->scratch);
    if (rays) {
        const VkDeviceAddress address =
            ray_count ? buffer_with_data("rays", rays, ray_count * sizeof *rays, 16).address : 0;
        CHECK(
            coppice_cmd_find_ray_pairs(world_recorder(world), &world->broadphase, ray_count, address, &list));
    } else {
        CHECK(coppice_cmd_find_box_pairs(world_recorder(world), &world->broadphase, &list));
    }
    uint64_t *words = buffer_read(output);
    const Pairs pairs = {words[0], (CoppicePair *)(words + 1)};
    qsort(pairs.items, pairs.count < capacity ? pairs.count : capacity, sizeof(CoppicePair), compare_pairs);
    return pairs;
}

static bool aabbs_overlap(const Body *a, const Body *b)
{
    for (int i = 0; i < 3; i++) {
        if (!(a->low[i] <= b->high[i] && b->low[i] <= a->high[i]))
            return false;
        if (!(a->low[i] <= a->high[i] && b->low[i] <= b->high[i]))
            return false;
    }
    return true;
}

static bool ray_meets(const CoppiceRay *ray, const Body *aabb)
{
    float entry = ray->t_min, exit = ray->t_max;
    for (int i = 0; i < 3 && entry <= exit; i++) {
        const float origin = ray->origin[i], direction = ray->direction[i];
        if (!(aabb->low[i] <= aabb->high[i] && isfinite(origin) && fabsf(direction) < 0x1p126f))
            return false;
        if (fabsf(direction) >= FLT_MIN) {
            const float slope = 1 / direction;
            const float a = (aabb->low[i] - origin) * slope, b = (aabb->high[i] - origin) * slope;
            entry = fmaxf(entry, fminf(a, b));
            exit = fminf(exit, fmaxf(a, b));
        } else if (origin < aabb->low[i] || origin > aabb->high[i]) {
            return false;
        }
    }
    return entry <= exit;
}

Pairs brute_force_pairs(const World *world, const CoppiceRay *rays, uint32_t ray_count)
{
    const Body *bodies = world->bodies;
    const uint32_t box_count = world->broadphase.box_count;
    Pairs pairs = {0};
    size_t capacity = 0;
    for (uint32_t i = 0; i < (rays ? ray_count : box_count); i++) {
        if (capacity - pairs.count < box_count) {
            capacity = 2 * capacity + box_count;
            CoppicePair *grown = realloc(pairs.items, capacity * sizeof *grown);
            REQUIRE(grown, "out of memory");
            pairs.items = grown;
        }
        for (uint32_t j = rays ? 0 : i + 1; j < box_count; j++) {
            if (rays ? ray_meets(&rays[i], &bodies[j]) : aabbs_overlap(&bodies[i], &bodies[j]))
                pairs.items[pairs.count++] = (CoppicePair){i, j};
        }
    }
    defer(free, pairs.items);
    return pairs;
}

uint64_t expect_pairs(World *world, const CoppiceRay *rays, uint32_t ray_count)
{
    const Pairs wanted = brute_force_pairs(world, rays, ray_count);
    const Pairs found = find_pairs(world, rays, ray_count, (uint32_t)wanted.count);
    const char *kind = rays ? "ray" : "AABB";
    REQUIRE(found.count == wanted.count, "%" PRIu64 " %s pairs, not %" PRIu64, found.count, kind,
            wanted.count);
    for (uint64_t i = 0; i < wanted.count; i++) {
        const CoppicePair is = found.items[i], should = wanted.items[i];
        REQUIRE(compare_pairs(&is, &should) == 0, "%s pair (%u, %u) in place of (%u, %u)", kind, is.first,
                is.second, should.first, should.second);
    }
    return wanted.count;
}
