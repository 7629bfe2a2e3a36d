#include "expect.h"

#include <math.h>

#include "oracle.h"

/* One ray under judgement. */
typedef struct Case {
    const Structure *top;
    uint32_t index;
    const Ray *ray;
    const Result *result;
    Crossings crossings;
} Case;

static void print_hit(const char *label, const Hit *hit)
{
    print_error(
        "  %s: kind %u, instance %u, geometry %u, primitive %u, t %.9g, (%g, %g), front or opaque %u\n",
        label, hit->kind, hit->instance, hit->geometry, hit->primitive, hit->t, hit->u, hit->v,
        hit->front_or_opaque);
}

static void print_case(const Case *c)
{
    const Ray *ray = c->ray;
    print_error("ray %u: (%.9g, %.9g, %.9g) + t (%.9g, %.9g, %.9g), t from %.9g to %.9g, flags %#x, mask "
                "%#x, accept %#x\n",
                c->index, ray->origin.x, ray->origin.y, ray->origin.z, ray->direction.x, ray->direction.y,
                ray->direction.z, ray->t_min, ray->t_max, ray->flags, ray->mask, ray->accept);
    print_hit("committed", &c->result->committed);
    for (uint32_t i = 0; i < c->result->candidate_count && i < 8; i++)
        print_hit(c->result->candidates[i].accepted ? "accepted" : "ignored", &c->result->candidates[i].hit);
    for (uint32_t i = 0; i < c->crossings.count && i < 8; i++) {
        const Crossing *crossing = &c->crossings.items[i];
        print_error("  oracle: instance %u, geometry %u, primitive %u, t %.9g, (%g, %g), front %d, opaque "
                    "%d, certain %d\n",
                    crossing->instance, crossing->primitive->geometry, crossing->primitive->index,
                    crossing->t, crossing->u, crossing->v, crossing->front, crossing->opaque,
                    crossing->certain);
    }
}

static void demand(const Case *c, bool condition, const char *fault, const Hit *hit)
{
    if (!condition)
        print_case(c);
    REQUIRE(condition, "%s: instance %u, geometry %u, primitive %u", fault, hit->instance, hit->geometry,
            hit->primitive);
}

static bool same_primitive(const Hit *a, const Hit *b)
{
    return a->instance == b->instance && a->geometry == b->geometry && a->primitive == b->primitive;
}

static Hit name_of(uint32_t instance, const Primitive *primitive)
{
    return (Hit){.instance = instance, .geometry = primitive->geometry, .primitive = primitive->index};
}

static uint32_t times_listed(const Result *result, const Hit *hit)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < result->candidate_count; i++)
        count += same_primitive(&result->candidates[i].hit, hit);
    return count;
}

static void check_triangle(const Case *c, const Hit *hit, const Primitive *primitive)
{
    const Crossing *crossing = c->crossings.items, *end = crossing + c->crossings.count;
    while (crossing < end && (crossing->instance != hit->instance || crossing->primitive != primitive))
        crossing++;
    demand(c, crossing < end, "a triangle that the ray misses or culls", hit);
    demand(c, fabs(hit->t - crossing->t) <= crossing->t_error, "wrong t", hit);
    demand(c, hit->t > c->ray->t_min && hit->t < c->ray->t_max, "t is outside the ray", hit);
    demand(c,
           fabs(hit->u - crossing->u) <= crossing->barycentric_error &&
               fabs(hit->v - crossing->v) <= crossing->barycentric_error,
           "wrong barycentrics", hit);
    demand(c, !crossing->facing_certain || hit->front_or_opaque == crossing->front, "wrong facing", hit);
}

/* Checks what holds for candidates and committed hits alike, and returns the primitive. */
static const Primitive *check_hit(const Case *c, const Hit *hit, bool *opaque)
{
    const Contents *top = &c->top->contents;
    demand(c, hit->instance < top->count && top->instances[hit->instance].of, "no such instance", hit);
    const Instance *instance = &top->instances[hit->instance];
    const Contents *bottom = &instance->of->contents;
    demand(c, hit->custom_index == instance->custom_index, "wrong custom index", hit);
    demand(c, hit->record_offset == instance->record_offset, "wrong record offset", hit);
    demand(c,
           hit->geometry < bottom->geometry_count &&
               hit->primitive < bottom->starts[hit->geometry + 1] - bottom->starts[hit->geometry],
           "no such primitive", hit);
    demand(c, hit->kind == (bottom->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR ? HIT_TRIANGLE : HIT_BOX),
           "wrong kind", hit);

    const Primitive *primitive = &bottom->primitives[bottom->starts[hit->geometry] + hit->primitive];
    demand(c, oracle_visible(c->ray, instance, primitive, opaque), "an inactive or culled primitive", hit);
    if (hit->kind == HIT_TRIANGLE)
        check_triangle(c, hit, primitive);
    return primitive;
}

/* Returns the last candidate that the shader accepted, if any. */
static const Hit *check_candidates(const Case *c)
{
    const Hit *accepted = NULL;
    for (uint32_t i = 0; i < c->result->candidate_count; i++) {
        const Hit *hit = &c->result->candidates[i].hit;
        bool opaque;
        const Primitive *primitive = check_hit(c, hit, &opaque);
        demand(c, hit->kind == HIT_BOX ? hit->front_or_opaque == opaque : !opaque, "wrong opacity", hit);
        demand(c,
               !(primitive->flags & VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR) ||
                   times_listed(c->result, hit) == 1,
               "a candidate came twice", hit);
        demand(c, !c->ray->stop_at || i < c->ray->stop_at, "a candidate after the query was terminated", hit);
        if (accepted) {
            demand(c, !(c->ray->flags & RAY_FIRST_HIT), "a candidate after the first hit", hit);
            demand(c, hit->kind == HIT_BOX || hit->t <= accepted->t, "a candidate beyond the committed hit",
                   hit);
        }
        if (c->result->candidates[i].accepted)
            accepted = hit;
    }
    return accepted;
}

static void check_committed(const Case *c, const Hit *accepted)
{
    const Hit *hit = &c->result->committed;
    if (accepted)
        demand(c, hit->kind != HIT_NONE && hit->t <= accepted->t, "an accepted candidate was dropped",
               accepted);
    if (hit->kind == HIT_NONE)
        return;
    bool opaque;
    check_hit(c, hit, &opaque);
    if (hit->kind == HIT_BOX || !opaque)
        demand(c, accepted && same_primitive(hit, accepted) && hit->t == accepted->t,
               "not the last accepted candidate", hit);
}

/* All that is certainly nearer than the committed hit must have been offered to the shader. */
static uint32_t check_nothing_lost(const Case *c)
{
    const Hit *committed = &c->result->committed;
    const bool stopped = (c->ray->stop_at && c->result->candidate_count == c->ray->stop_at) ||
                         (c->ray->flags & RAY_FIRST_HIT && committed->kind != HIT_NONE);
    const double reach = committed->kind == HIT_NONE ? INFINITY : committed->t;
    uint32_t certain = 0;
    for (uint32_t i = 0; i < c->crossings.count; i++) {
        const Crossing *crossing = &c->crossings.items[i];
        const Hit name = name_of(crossing->instance, crossing->primitive);
        certain += crossing->certain;
        if (!stopped && crossing->certain && crossing->t + crossing->t_error < reach)
            demand(c, times_listed(c->result, &name) > 0, "a hit was lost", &name);
    }
    return certain;
}

uint32_t expect_results(const Structure *top, uint32_t count, const Ray *rays, const Result *results)
{
    Case c = {.top = top};
    uint32_t certain = 0;
    for (c.index = 0; c.index < count; c.index++) {
        c.ray = &rays[c.index];
        c.result = &results[c.index];
        oracle_cross(top, c.ray, &c.crossings);
        check_committed(&c, check_candidates(&c));
        certain += check_nothing_lost(&c);
    }
    return certain;
}

uint32_t expect_rays(const Structure *structure, uint32_t count, const Ray *rays)
{
    const Structure *top = as_top(structure);
    return expect_results(top, count, rays, trace(top, count, rays));
}

void expect_real_hits(const Structure *top, uint32_t count, const Ray *rays)
{
    const Result *results = trace(top, count, rays);
    Case c = {.top = top};
    for (c.index = 0; c.index < count; c.index++) {
        c.ray = &rays[c.index];
        c.result = &results[c.index];
        oracle_cross(top, c.ray, &c.crossings);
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
    if (instance->of->contents.type == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
        double normal[3];
        oracle_normal(primitive, normal);
        const double size = fmaxf(extent(across), extent(minus(corners[2], corners[0])));
        middle = plus(times(middle, 2.0f / 3), times(corners[2], 1.0f / 3));
        across = vec((float)(normal[0] / size), (float)(normal[1] / size), (float)(normal[2] / size));
        thickness = extent(across) > size / 1024 ? extent(across) : 0;
    }
    const Vec from = transformed(&instance->transform, minus(middle, across));
    const Vec to = transformed(&instance->transform, middle);
    *aimed = listing(ray(from, minus(to, from)));
    aimed->t_max = 2;
    return primitive->active && instance->mask && thickness > 2e-4 * extent(middle) &&
           extent(aimed->direction) * thickness / extent(across) > 2e-4 * extent(to);
}

static uint64_t primitive_total(const Structure *top)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < top->contents.count; i++)
        total += top->contents.instances[i].of ? top->contents.instances[i].of->contents.count : 0;
    return total;
}

/* Needs no oracle, and so can afford a ray for every primitive, or for a few of every instance. */
static void expect_each_primitive(const Structure *top)
{
    const Contents *contents = &top->contents;
    const uint32_t share = contents->count == 1 ? UINT32_MAX : 1 + 8192 / contents->count;
    const size_t room = (size_t)fmin((double)primitive_total(top), (double)share * contents->count);
    Ray *rays = allocate(room, sizeof *rays);
    Hit *names = allocate(room, sizeof *names);
    uint32_t count = 0;
    for (uint32_t i = 0; i < contents->count; i++) {
        const Instance *instance = &contents->instances[i];
        const uint32_t size = instance->of ? instance->of->contents.count : 0;
        for (uint32_t n = 0; n < size && n < share; n++) {
            const Primitive *primitive =
                &instance->of->contents.primitives[size > share ? random_below(size) : n];
            names[count] = name_of(i, primitive);
            count += aim_at(instance, primitive, &rays[count]);
        }
    }
    const Result *results = count ? trace(top, count, rays) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        const Case c = {.top = top, .index = i, .ray = &rays[i], .result = &results[i]};
        demand(&c, times_listed(c.result, &names[i]) > 0, "a primitive was lost", &names[i]);
    }
}

static bool aim_at_any(const Structure *top, Ray *aimed)
{
    for (int attempt = 0; attempt < 4096 && top->contents.count; attempt++) {
        const Instance *instance = &top->contents.instances[random_below(top->contents.count)];
        const Contents *bottom = instance->of ? &instance->of->contents : NULL;
        if (bottom && bottom->count &&
            aim_at(instance, &bottom->primitives[random_below(bottom->count)], aimed))
            return true;
    }
    return false;
}

Ray *probing_rays(const Structure *top, uint32_t count)
{
    Ray *rays = allocate(count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        Ray aimed;
        if (!aim_at_any(top, &aimed))
            aimed = ray(random_point(1), random_direction());
        const float size = extent(aimed.direction);
        const Vec target =
            plus(plus(aimed.origin, aimed.direction), random_point(i % 4 ? size / 8 : 2 * size));
        const Vec direction = random_direction();
        const float distance = size * exp2f(random_between(0, 6));

        rays[i] = ray(minus(target, times(direction, distance)), direction);
        rays[i].box_t = distance;
        if (i % 3 == 0)
            rays[i].flags = RAY_OPAQUE;
        else if (i % 3 == 1)
            rays[i] = listing(rays[i]);
        else
            rays[i].accept = random_bits();
    }
    return rays;
}

/* The oracle's work is bounded, so that larger scenes get fewer rays. */
void expect_scene(const Structure *structure)
{
    const Structure *top = as_top(structure);
    const double work = (double)primitive_total(top) + 8.0 * top->contents.count;
    const uint32_t count = (uint32_t)fmin(fmax(5e5 / (work + 1), 12), 192);
    REQUIRE(expect_rays(top, count, probing_rays(top, count)) > 0, "no ray was sure to hit anything");
    expect_each_primitive(top);
}

void expect_empty(const Structure *structure)
{
    Ray rays[64];
    for (uint32_t i = 0; i < COUNT(rays); i++) {
        const Vec direction = random_direction();
        rays[i] = ray(minus(random_point(i % 2 ? 1 : 0), times(direction, 3)), direction);
    }
    const Result *results = trace(structure, COUNT(rays), rays);
    for (uint32_t i = 0; i < COUNT(rays); i++)
        REQUIRE(results[i].committed.kind == HIT_NONE && results[i].candidate_count == 0,
                "ray %u met something", i);
}

Hit expect_hit(const Structure *structure, Ray ray, uint32_t primitive, float t)
{
    const Result result = trace_one(structure, ray);
    const Hit hit = result.committed;
    demand(&(Case){.ray = &ray, .result = &result},
           hit.kind != HIT_NONE && hit.primitive == primitive && fabsf(hit.t - t) <= 1e-5f * t,
           "the expected hit is missing or misplaced", &(Hit){.primitive = primitive});
    return hit;
}

void expect_miss(const Structure *structure, Ray ray)
{
    const Result result = trace_one(structure, ray);
    demand(&(Case){.ray = &ray, .result = &result}, result.committed.kind == HIT_NONE, "a miss was expected",
           &result.committed);
}

void expect_candidates(const Structure *structure, Ray ray, uint32_t count)
{
    const Result result = trace_one(structure, ray);
    if (result.candidate_count != count)
        print_case(&(Case){.ray = &ray, .result = &result});
    REQUIRE(result.candidate_count == count, "%u candidates where %u were expected", result.candidate_count,
            count);
}
