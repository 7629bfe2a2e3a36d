#include "expect.h"

#include <math.h>

#include "oracle.h"

/* One ray, with its result and the oracle's. */
typedef struct RayCheck {
    const AccelStruct *tlas;
    uint32_t index;
    const Ray *ray;
    const Result *result;
    Intersections intersections;
} RayCheck;

static void print_hit(const char *label, const Hit *hit)
{
    print_error(
        "  %s: kind %u, instance %u, geometry %u, primitive %u, t %.9g, (%g, %g), front or opaque %u\n",
        label, hit->kind, hit->instance, hit->geometry, hit->primitive, hit->t, hit->u, hit->v,
        hit->front_or_opaque);
}

static void print_ray_check(const RayCheck *c)
{
    const Ray *ray = c->ray;
    print_error("ray %u: (%.9g, %.9g, %.9g) + t (%.9g, %.9g, %.9g), t from %.9g to %.9g, flags %#x, mask "
                "%#x, accept %#x\n",
                c->index, ray->origin.x, ray->origin.y, ray->origin.z, ray->direction.x, ray->direction.y,
                ray->direction.z, ray->t_min, ray->t_max, ray->flags, ray->mask, ray->accept);
    print_hit("committed", &c->result->committed);
    for (uint32_t i = 0; i < c->result->candidate_count && i < 8; i++)
        print_hit(c->result->candidates[i].accepted ? "accepted" : "ignored", &c->result->candidates[i].hit);
    for (uint32_t i = 0; i < c->intersections.count && i < 8; i++) {
        const Intersection *intersection = &c->intersections.items[i];
        print_error("  oracle: instance %u, geometry %u, primitive %u, t %.9g, (%g, %g), front %d, opaque "
                    "%d, certain %d\n",
                    intersection->instance, intersection->primitive->geometry, intersection->primitive->index,
                    intersection->t, intersection->u, intersection->v, intersection->front,
                    intersection->opaque, intersection->certain);
    }
}

static void require_of_hit(const RayCheck *c, bool condition, const char *problem, const Hit *hit)
{
    if (!condition)
        print_ray_check(c);
    REQUIRE(condition, "%s: instance %u, geometry %u, primitive %u", problem, hit->instance, hit->geometry,
            hit->primitive);
}

static bool same_primitive(const Hit *a, const Hit *b)
{
    return a->instance == b->instance && a->geometry == b->geometry && a->primitive == b->primitive;
}

static Hit hit_identity(uint32_t instance, const Primitive *primitive)
{
    return (Hit){.instance = instance, .geometry = primitive->geometry, .primitive = primitive->index};
}

static uint32_t count_candidates(const Result *result, const Hit *hit)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < result->candidate_count; i++)
        count += same_primitive(&result->candidates[i].hit, hit);
    return count;
}

static void check_triangle(const RayCheck *c, const Hit *hit, const Primitive *primitive)
{
    const Intersection *intersection = c->intersections.items, *end = intersection + c->intersections.count;
    while (intersection < end &&
           (intersection->instance != hit->instance || intersection->primitive != primitive))
        intersection++;
    require_of_hit(c, intersection < end, "a triangle that the ray misses or culls", hit);
    require_of_hit(c, fabs(hit->t - intersection->t) <= intersection->t_error, "wrong t", hit);
    require_of_hit(c, hit->t > c->ray->t_min && hit->t < c->ray->t_max, "t is outside the ray", hit);
    require_of_hit(c,
                   fabs(hit->u - intersection->u) <= intersection->barycentric_error &&
                       fabs(hit->v - intersection->v) <= intersection->barycentric_error,
                   "wrong barycentrics", hit);
    require_of_hit(c, !intersection->facing_certain || hit->front_or_opaque == intersection->front,
                   "wrong facing", hit);
}

/* Checks what holds for candidates and committed hits alike, and returns the primitive. */
static const Primitive *check_hit(const RayCheck *c, const Hit *hit, bool *opaque)
{
    const Contents *tlas = &c->tlas->contents;
    require_of_hit(c, hit->instance < tlas->count && tlas->instances[hit->instance].blas, "no such instance",
                   hit);
    const Instance *instance = &tlas->instances[hit->instance];
    const Contents *blas = &instance->blas->contents;
    require_of_hit(c, hit->custom_index == instance->custom_index, "wrong custom index", hit);
    require_of_hit(c, hit->sbt_offset == instance->sbt_offset, "wrong SBT offset", hit);
    require_of_hit(c,
                   hit->geometry < blas->geometry_count &&
                       hit->primitive < blas->starts[hit->geometry + 1] - blas->starts[hit->geometry],
                   "no such primitive", hit);
    require_of_hit(c, hit->kind == (blas->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR ? HIT_TRIANGLE : HIT_AABB),
                   "wrong kind", hit);

    const Primitive *primitive = &blas->primitives[blas->starts[hit->geometry] + hit->primitive];
    require_of_hit(c, oracle_visible(c->ray, instance, primitive, opaque), "an inactive or culled primitive",
                   hit);
    if (hit->kind == HIT_TRIANGLE)
        check_triangle(c, hit, primitive);
    return primitive;
}

/* Returns the last candidate that the shader accepted, if any. */
static const Hit *check_candidates(const RayCheck *c)
{
    const Hit *accepted = NULL;
    for (uint32_t i = 0; i < c->result->candidate_count; i++) {
        const Hit *hit = &c->result->candidates[i].hit;
        bool opaque;
        const Primitive *primitive = check_hit(c, hit, &opaque);
        require_of_hit(c, hit->kind == HIT_AABB ? hit->front_or_opaque == opaque : !opaque, "wrong opacity",
                       hit);
        require_of_hit(c,
                       !(primitive->flags & VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR) ||
                           count_candidates(c->result, hit) == 1,
                       "a candidate came twice", hit);
        require_of_hit(c, !c->ray->terminate_at || i < c->ray->terminate_at,
                       "a candidate after the query was terminated", hit);
        if (accepted) {
            require_of_hit(c, !(c->ray->flags & RAY_TERMINATE_ON_FIRST_HIT),
                           "a candidate after the first hit", hit);
            require_of_hit(c, hit->kind == HIT_AABB || hit->t <= accepted->t,
                           "a candidate beyond the committed hit", hit);
        }
        if (c->result->candidates[i].accepted)
            accepted = hit;
    }
    return accepted;
}

static void check_committed(const RayCheck *c, const Hit *accepted)
{
    const Hit *hit = &c->result->committed;
    if (accepted)
        require_of_hit(c, hit->kind != HIT_NONE && hit->t <= accepted->t, "an accepted candidate was dropped",
                       accepted);
    if (hit->kind == HIT_NONE)
        return;
    bool opaque;
    check_hit(c, hit, &opaque);
    if (hit->kind == HIT_AABB || !opaque)
        require_of_hit(c, accepted && same_primitive(hit, accepted) && hit->t == accepted->t,
                       "not the last accepted candidate", hit);
}

/* All that is certainly nearer than the committed hit must have been offered to the shader. */
static uint32_t check_nothing_lost(const RayCheck *c)
{
    const Hit *committed = &c->result->committed;
    const bool stopped = (c->ray->terminate_at && c->result->candidate_count == c->ray->terminate_at) ||
                         ((c->ray->flags & RAY_TERMINATE_ON_FIRST_HIT) && committed->kind != HIT_NONE);
    const double committed_t = committed->kind == HIT_NONE ? INFINITY : committed->t;
    uint32_t certain = 0;
    for (uint32_t i = 0; i < c->intersections.count; i++) {
        const Intersection *intersection = &c->intersections.items[i];
        const Hit identity = hit_identity(intersection->instance, intersection->primitive);
        certain += intersection->certain;
        if (!stopped && intersection->certain && intersection->t + intersection->t_error < committed_t)
            require_of_hit(c, count_candidates(c->result, &identity) > 0, "a hit was lost", &identity);
    }
    return certain;
}

uint32_t expect_results(const AccelStruct *tlas, uint32_t count, const Ray *rays, const Result *results)
{
    RayCheck c = {.tlas = tlas};
    uint32_t certain = 0;
    for (c.index = 0; c.index < count; c.index++) {
        c.ray = &rays[c.index];
        c.result = &results[c.index];
        oracle_intersect(tlas, c.ray, &c.intersections);
        check_committed(&c, check_candidates(&c));
        certain += check_nothing_lost(&c);
    }
    return certain;
}

uint32_t expect_rays(const AccelStruct *accel_struct, uint32_t count, const Ray *rays)
{
    const AccelStruct *tlas = as_tlas(accel_struct);
    return expect_results(tlas, count, rays, trace(tlas, count, rays));
}

void expect_real_hits(const AccelStruct *tlas, uint32_t count, const Ray *rays)
{
    const Result *results = trace(tlas, count, rays);
    RayCheck c = {.tlas = tlas};
    for (c.index = 0; c.index < count; c.index++) {
        c.ray = &rays[c.index];
        c.result = &results[c.index];
        oracle_intersect(tlas, c.ray, &c.intersections);
        check_committed(&c, check_candidates(&c));
    }
}

static float extent(Vec a)
{
    return fmaxf(fabsf(a.x), fmaxf(fabsf(a.y), fabsf(a.z)));
}

/* A short ray through the middle of a primitive. False if that is hidden, or too thin for floats to aim at.
 */
static bool aim_at(const Instance *instance, const Primitive *primitive, Ray *aimed)
{
    const Vec *corners = primitive->corners;
    Vec middle = plus(times(corners[0], 0.5f), times(corners[1], 0.5f)),
        across = minus(corners[1], corners[0]);
    double thickness = fminf(across.x, fminf(across.y, across.z));
    if (instance->blas->contents.type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
        double normal[3];
        oracle_normal(primitive, normal);
        const double size = fmaxf(extent(across), extent(minus(corners[2], corners[0])));
        middle = plus(times(middle, 2.0f / 3), times(corners[2], 1.0f / 3));
        across = vec((float)(normal[0] / size), (float)(normal[1] / size), (float)(normal[2] / size));
        thickness = extent(across) > size / 1024 ? extent(across) : 0;
    }
    const Vec from = transformed(&instance->transform, minus(middle, across));
    const Vec to = transformed(&instance->transform, middle);
    *aimed = list_all_hits(ray(from, minus(to, from)));
    aimed->t_max = 2;
    return primitive->active && instance->mask && thickness > 2e-4 * extent(middle) &&
           extent(aimed->direction) * thickness / extent(across) > 2e-4 * extent(to);
}

static uint64_t primitive_total(const AccelStruct *tlas)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < tlas->contents.count; i++)
        total += tlas->contents.instances[i].blas ? tlas->contents.instances[i].blas->contents.count : 0;
    return total;
}

/* Needs no oracle, and so can afford a ray for every primitive, or for a few of every instance. */
static void expect_each_primitive(const AccelStruct *tlas)
{
    const Contents *contents = &tlas->contents;
    const uint32_t per_instance = contents->count == 1 ? UINT32_MAX : 1 + 8192 / contents->count;
    const size_t capacity =
        (size_t)fmin((double)primitive_total(tlas), (double)per_instance * contents->count);
    Ray *rays = allocate(capacity, sizeof *rays);
    Hit *identities = allocate(capacity, sizeof *identities);
    uint32_t count = 0;
    for (uint32_t i = 0; i < contents->count; i++) {
        const Instance *instance = &contents->instances[i];
        const uint32_t size = instance->blas ? instance->blas->contents.count : 0;
        for (uint32_t n = 0; n < size && n < per_instance; n++) {
            const Primitive *primitive =
                &instance->blas->contents.primitives[size > per_instance ? random_below(size) : n];
            identities[count] = hit_identity(i, primitive);
            count += aim_at(instance, primitive, &rays[count]);
        }
    }
    const Result *results = count ? trace(tlas, count, rays) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const RayCheck c = {.tlas = tlas, .index = i, .ray = &rays[i], .result = &results[i]};
        require_of_hit(&c, count_candidates(c.result, &identities[i]) > 0, "a primitive was lost",
                       &identities[i]);
    }
}

static bool aim_at_any(const AccelStruct *tlas, Ray *aimed)
{
    for (int attempt = 0; attempt < 4096 && tlas->contents.count; attempt++) {
        const Instance *instance = &tlas->contents.instances[random_below(tlas->contents.count)];
        const Contents *blas = instance->blas ? &instance->blas->contents : NULL;
        if (blas && blas->count && aim_at(instance, &blas->primitives[random_below(blas->count)], aimed))
            return true;
    }
    return false;
}

Ray *sample_rays(const AccelStruct *tlas, uint32_t count)
{
    Ray *rays = allocate(count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        Ray aimed;
        if (!aim_at_any(tlas, &aimed))
            aimed = ray(random_point(1), random_direction());
        const float size = extent(aimed.direction);
        const Vec target =
            plus(plus(aimed.origin, aimed.direction), random_point((i % 4) ? size / 8 : 2 * size));
        const Vec direction = random_direction();
        const float distance = size * exp2f(random_between(0, 6));

        rays[i] = ray(minus(target, times(direction, distance)), direction);
        rays[i].aabb_t = distance;
        if (i % 3 == 0)
            rays[i].flags = RAY_OPAQUE;
        else if (i % 3 == 1)
            rays[i] = list_all_hits(rays[i]);
        else
            rays[i].accept = random_bits();
    }
    return rays;
}

/* The oracle's work is bounded, so that larger scenes get fewer rays. */
void expect_scene(const AccelStruct *accel_struct)
{
    const AccelStruct *tlas = as_tlas(accel_struct);
    const double work = (double)primitive_total(tlas) + 8.0 * tlas->contents.count;
    const uint32_t count = (uint32_t)fmin(fmax(5e5 / (work + 1), 12), 192);
    REQUIRE(expect_rays(tlas, count, sample_rays(tlas, count)) > 0, "no ray was sure to hit anything");
    expect_each_primitive(tlas);
}

void expect_empty(const AccelStruct *accel_struct)
{
    Ray rays[64];
    for (uint32_t i = 0; i < COUNT(rays); i++) {
        const Vec direction = random_direction();
        rays[i] = ray(minus(random_point((i % 2) ? 1 : 0), times(direction, 3)), direction);
    }
    const Result *results = trace(accel_struct, COUNT(rays), rays);
    for (uint32_t i = 0; i < COUNT(rays); i++)
        REQUIRE(results[i].committed.kind == HIT_NONE && results[i].candidate_count == 0,
                "ray %u hit something", i);
}

Hit expect_hit(const AccelStruct *accel_struct, Ray ray, uint32_t primitive, float t)
{
    const Result result = trace_one(accel_struct, ray);
    const Hit hit = result.committed;
    require_of_hit(&(RayCheck){.ray = &ray, .result = &result},
                   hit.kind != HIT_NONE && hit.primitive == primitive && fabsf(hit.t - t) <= 1e-5f * t,
                   "the expected hit is missing or misplaced", &(Hit){.primitive = primitive});
    return hit;
}

void expect_miss(const AccelStruct *accel_struct, Ray ray)
{
    const Result result = trace_one(accel_struct, ray);
    require_of_hit(&(RayCheck){.ray = &ray, .result = &result}, result.committed.kind == HIT_NONE,
                   "a miss was expected", &result.committed);
}

void expect_candidates(const AccelStruct *accel_struct, Ray ray, uint32_t count)
{
    const Result result = trace_one(accel_struct, ray);
    if (result.candidate_count != count)
        print_ray_check(&(RayCheck){.ray = &ray, .result = &result});
    REQUIRE(result.candidate_count == count, "%u candidates where %u were expected", result.candidate_count,
            count);
}
