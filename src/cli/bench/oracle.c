#include "cli/bench/oracle.h"

#include "cli/common/command.h"

#include <stdbool.h>
#include <stdlib.h>

#define CHUNK_TRIANGLES 256

/* How far rounding may move a point, as a fraction of the largest coordinate: 16 ULPs. */
#define ROUNDING 0x1p-19

struct chunk {
    struct aabb bounds;
    uint32_t instance, first;
};

typedef struct {
    double x, y, z;
} dvec3;

/* A frame in which the ray leaves the origin along z. */
struct ray_space {
    dvec3 origin, axes[3];
    double tolerance;
};

/* Of a ray with the plane of a triangle. */
struct intersection {
    dvec3 corners[3]; /* in ray space */
    double area;      /* twice the signed area that the ray sees */
    double t;
    double margin;      /* how far inside the nearest edge the ray passes */
    double error_bound; /* how far rounding may move the hit: more at a grazing angle, or on a sliver */
};

static dvec3 to_double(vec3 a)
{
    return (dvec3){a.x, a.y, a.z};
}

static dvec3 difference(dvec3 a, dvec3 b)
{
    return (dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static double dot_double(dvec3 a, dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static dvec3 unit_cross(dvec3 a, dvec3 b)
{
    dvec3 c = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    double size = sqrt(dot_double(c, c));
    return (dvec3){c.x / size, c.y / size, c.z / size};
}

static struct ray_space make_ray_space(const struct oracle *oracle, const struct ray *ray)
{
    dvec3 z = to_double(ray->direction);
    dvec3 x = unit_cross(z, to_double(perpendicular(ray->direction, 0)));
    float extent = fmaxf(length(ray->origin), fmaxf(length(oracle->bounds.low), length(oracle->bounds.high)));
    return (struct ray_space){to_double(ray->origin), {x, unit_cross(z, x), z}, extent * ROUNDING};
}

static void project(const struct oracle *oracle, const struct ray_space *ray_space,
                    const struct oracle_instance *instance, uint32_t primitive, dvec3 corners[3])
{
    for (int i = 0; i < 3; i++) {
        dvec3 corner = to_double(mesh_corner(oracle->mesh, instance->first + primitive, i));
        double world[3];
        for (int axis = 0; axis < 3; axis++) {
            const float *row = instance->transform.matrix[axis];
            world[axis] = dot_double((dvec3){row[0], row[1], row[2]}, corner) + row[3];
        }
        dvec3 offset = difference((dvec3){world[0], world[1], world[2]}, ray_space->origin);
        corners[i] = (dvec3){dot_double(offset, ray_space->axes[0]), dot_double(offset, ray_space->axes[1]),
                             dot_double(offset, ray_space->axes[2])};
    }
}

/* False where the triangle lies wholly to one side of the ray. */
static bool intersect(const struct oracle *oracle, const struct ray_space *ray_space,
                      const struct oracle_instance *instance, uint32_t primitive,
                      struct intersection *intersection)
{
    dvec3 *p = intersection->corners;
    project(oracle, ray_space, instance, primitive, p);
    double near = ray_space->tolerance;
    if ((p[0].x > near && p[1].x > near && p[2].x > near) ||
        (p[0].x < -near && p[1].x < -near && p[2].x < -near) ||
        (p[0].y > near && p[1].y > near && p[2].y > near) ||
        (p[0].y < -near && p[1].y < -near && p[2].y < -near))
        return false;

    double weights[3], longest_squared = 0;
    dvec3 edges[3];
    for (int i = 0; i < 3; i++) {
        dvec3 a = p[(i + 1) % 3], b = p[(i + 2) % 3];
        weights[i] = a.x * b.y - a.y * b.x;
        edges[i] = difference(b, a);
        longest_squared = fmax(longest_squared, dot_double(edges[i], edges[i]));
    }
    double area = weights[0] + weights[1] + weights[2];
    intersection->area = area;
    intersection->t = (weights[0] * p[0].z + weights[1] * p[1].z + weights[2] * p[2].z) / area;
    intersection->error_bound = near * (1 + longest_squared / fabs(area));
    intersection->margin = INFINITY;
    for (int i = 0; i < 3; i++)
        intersection->margin =
            fmin(intersection->margin, weights[i] * copysign(1, area) / hypot(edges[i].x, edges[i].y));
    return !isnan(area);
}

static uint32_t chunk_size(const struct oracle_instance *instance, uint32_t first)
{
    return instance->count - first < CHUNK_TRIANGLES ? instance->count - first : CHUNK_TRIANGLES;
}

static struct aabb transform_aabb(const VkTransformMatrixKHR *transform, struct aabb box)
{
    struct aabb result = EMPTY_AABB;
    for (int i = 0; i < 8; i++) {
        vec3 corner = {(i & 1 ? box.high : box.low).x, (i & 2 ? box.high : box.low).y,
                       (i & 4 ? box.high : box.low).z};
        aabb_grow(&result, transform_point(transform, corner));
    }
    return result;
}

/* Computed once, in object space, for all the instances. */
static struct aabb *bound_full_chunks(const struct mesh *mesh)
{
    uint32_t count = mesh->triangle_count / CHUNK_TRIANGLES;
    struct aabb *boxes = allocate(count + 1, sizeof(*boxes));
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = mesh_bounds(mesh, i * CHUNK_TRIANGLES, CHUNK_TRIANGLES);
    return boxes;
}

struct oracle oracle_create(const struct mesh *mesh, const struct oracle_instance *instances,
                            uint32_t instance_count)
{
    struct oracle oracle = {
        .mesh = mesh, .instances = instances, .instance_count = instance_count, .bounds = EMPTY_AABB};
    size_t capacity = 0;
    for (uint32_t i = 0; i < instance_count; i++)
        capacity += (instances[i].count + CHUNK_TRIANGLES - 1) / CHUNK_TRIANGLES;
    oracle.chunks = allocate(capacity, sizeof(*oracle.chunks));

    struct aabb *full_chunks = bound_full_chunks(mesh);
    for (uint32_t i = 0; i < instance_count; i++) {
        const struct oracle_instance *instance = &instances[i];
        for (uint32_t first = 0; first < instance->count; first += CHUNK_TRIANGLES) {
            uint32_t start = instance->first + first, count = chunk_size(instance, first);
            bool whole = start % CHUNK_TRIANGLES == 0 && count == CHUNK_TRIANGLES;
            struct aabb bounds =
                transform_aabb(&instance->transform, whole ? full_chunks[start / CHUNK_TRIANGLES]
                                                           : mesh_bounds(mesh, start, count));
            if (!(bounds.low.x <= bounds.high.x)) /* every triangle is inactive */
                continue;
            oracle.chunks[oracle.chunk_count++] = (struct chunk){bounds, i, first};
            aabb_grow(&oracle.bounds, bounds.low);
            aabb_grow(&oracle.bounds, bounds.high);
        }
    }
    free(full_chunks);
    return oracle;
}

void oracle_destroy(const struct oracle *oracle)
{
    free(oracle->chunks);
}

/* Whether the AABB lies wholly to one side of the ray along an axis of ray space, or out of its range. */
static bool misses_aabb(const struct ray_space *ray_space, struct aabb box, double max_t)
{
    dvec3 low = difference(to_double(box.low), ray_space->origin),
          high = difference(to_double(box.high), ray_space->origin);
    dvec3 twice_centre = {low.x + high.x, low.y + high.y, low.z + high.z}, size = difference(high, low);
    for (int i = 0; i < 3; i++) {
        dvec3 axis = ray_space->axes[i];
        double centre = dot_double(twice_centre, axis) / 2;
        double extent =
            dot_double(size, (dvec3){fabs(axis.x), fabs(axis.y), fabs(axis.z)}) / 2 + ray_space->tolerance;
        if (i < 2 ? fabs(centre) > extent : centre < -extent || centre - extent > max_t)
            return true;
    }
    return false;
}

double oracle_max_t(const struct oracle *oracle, const struct ray *ray)
{
    struct ray_space ray_space = make_ray_space(oracle, ray);
    double max_t = INFINITY;
    for (uint32_t i = 0; i < oracle->chunk_count; i++) {
        const struct chunk *chunk = &oracle->chunks[i];
        if (misses_aabb(&ray_space, chunk->bounds, max_t))
            continue;
        const struct oracle_instance *instance = &oracle->instances[chunk->instance];
        for (uint32_t j = 0; j < chunk_size(instance, chunk->first); j++) {
            struct intersection intersection;
            if (intersect(oracle, &ray_space, instance, chunk->first + j, &intersection) &&
                intersection.margin > ray_space.tolerance &&
                intersection.t - intersection.error_bound > ray->t_min &&
                intersection.t + intersection.error_bound < ray->t_max)
                max_t = fmin(max_t, intersection.t + intersection.error_bound);
        }
    }
    return max_t;
}

const char *oracle_check_hit(const struct oracle *oracle, const struct ray *ray, double max_t,
                             const struct hit *hit)
{
    if (hit->primitive == NO_HIT)
        return isinf(max_t) ? NULL : "a triangle was missed";
    if (hit->instance >= oracle->instance_count || hit->custom_index != hit->instance || hit->geometry != 0 ||
        hit->primitive >= oracle->instances[hit->instance].count)
        return "no triangle has these indices";
    if (!(hit->t >= ray->t_min && hit->t <= ray->t_max))
        return "the distance is out of the ray's range";

    struct ray_space ray_space = make_ray_space(oracle, ray);
    struct intersection intersection;
    if (!intersect(oracle, &ray_space, &oracle->instances[hit->instance], hit->primitive, &intersection) ||
        intersection.margin < -ray_space.tolerance)
        return "the ray passes this triangle by";
    if (fabs(hit->t - intersection.t) > intersection.error_bound)
        return "the distance is wrong";
    if (hit->t > max_t)
        return "a nearer triangle was missed";

    const dvec3 *p = intersection.corners;
    double w = 1.0 - hit->u - hit->v;
    if (!(hypot(w * p[0].x + hit->u * p[1].x + hit->v * p[2].x,
                w * p[0].y + hit->u * p[1].y + hit->v * p[2].y) <= intersection.error_bound))
        return "the barycentrics are wrong";
    if (intersection.margin > ray_space.tolerance && hit->front_face != (intersection.area < 0))
        return "the facing is wrong";
    return NULL;
}
