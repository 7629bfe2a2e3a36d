#include "oracle.h"

#include <math.h>
#include <string.h>

/* How far an implementation may misplace a point, as a fraction of the coordinates involved. */
#define ROUNDING (16 * 0x1p-24)

/* A ray in an instance's object space. */
typedef struct ObjectRay {
    double origin[3], direction[3], length;
    /* Right-handed and orthonormal. The ray runs along the third. */
    double axes[3][3];
    /* A point whose largest coordinate is m may be misplaced by error + m * relative_error. */
    double error, relative_error;
} ObjectRay;

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double a[3], const double b[3], double result[3])
{
    for (int i = 0; i < 3; i++)
        result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static double normalise(double a[3])
{
    const double length = sqrt(dot(a, a));
    for (int i = 0; i < 3; i++)
        a[i] /= length;
    return length;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static double largest(Vec a)
{
    return larger(fabsf(a.x), larger(fabsf(a.y), fabsf(a.z)));
}

void oracle_normal(const Primitive *triangle, double normal[3])
{
    const Vec a = triangle->corners[0], b = triangle->corners[1], c = triangle->corners[2];
    cross((double[]){(double)b.x - a.x, (double)b.y - a.y, (double)b.z - a.z},
          (double[]){(double)c.x - a.x, (double)c.y - a.y, (double)c.z - a.z}, normal);
}

void oracle_invert(const Transform *transform, double inverse[3][4])
{
    double columns[4][3];
    for (int i = 0; i < 12; i++)
        columns[i % 4][i / 4] = transform->matrix[i / 4][i % 4];
    for (int row = 0; row < 3; row++) {
        cross(columns[(row + 1) % 3], columns[(row + 2) % 3], inverse[row]);
        const double determinant = dot(inverse[row], columns[row]);
        for (int i = 0; i < 3; i++)
            inverse[row][i] /= determinant;
        inverse[row][3] = -dot(inverse[row], columns[3]);
    }
}

static ObjectRay to_object_space(const Ray *ray, const Transform *transform)
{
    double inverse[3][4], norm = 0, inverse_norm = 0, shift = 0;
    oracle_invert(transform, inverse);
    ObjectRay local;
    for (int i = 0; i < 3; i++) {
        const float *row = transform->matrix[i];
        local.origin[i] =
            dot(inverse[i], (double[]){ray->origin.x, ray->origin.y, ray->origin.z}) + inverse[i][3];
        local.direction[i] =
            dot(inverse[i], (double[]){ray->direction.x, ray->direction.y, ray->direction.z});
        norm = larger(norm, fabsf(row[0]) + fabsf(row[1]) + fabsf(row[2]));
        inverse_norm = larger(inverse_norm, fabs(inverse[i][0]) + fabs(inverse[i][1]) + fabs(inverse[i][2]));
        shift = larger(shift, fabsf(row[3]));
    }
    local.relative_error = ROUNDING * norm * inverse_norm;
    local.error = ROUNDING * inverse_norm * (largest(ray->origin) + shift);

    memcpy(local.axes[2], local.direction, sizeof local.direction);
    local.length = normalise(local.axes[2]);
    const bool along_x = fabs(local.axes[2][0]) > 0.7;
    cross((double[]){!along_x, along_x, 0}, local.axes[2], local.axes[0]);
    normalise(local.axes[0]);
    cross(local.axes[2], local.axes[0], local.axes[1]);
    return local;
}

/* Where the corners lie along one of the ray's axes. False if they are all to one side of the ray. */
static bool project(const ObjectRay *ray, int axis, const Vec *corners, double error, double at[3])
{
    for (int i = 0; i < 3; i++)
        at[i] = dot(ray->axes[axis], (double[]){corners[i].x - ray->origin[0], corners[i].y - ray->origin[1],
                                                corners[i].z - ray->origin[2]});
    return larger(at[0], larger(at[1], at[2])) >= -error && larger(-at[0], larger(-at[1], -at[2])) >= -error;
}

/* Looks along the ray, and measures how far inside each edge it passes. */
static bool intersect_triangle(const ObjectRay *ray, Intersection *intersection)
{
    const Vec *corners = intersection->primitive->corners;
    const double error =
        ray->error +
        ray->relative_error * larger(largest(corners[0]), larger(largest(corners[1]), largest(corners[2])));
    double x[3], y[3], z[3], normal[3];
    if (!project(ray, 0, corners, error, x) || !project(ray, 1, corners, error, y))
        return false;
    project(ray, 2, corners, error, z);
    oracle_normal(intersection->primitive, normal);
    if (dot(normal, normal) == 0)
        return false;

    double weights[3], perimeter = 0;
    const double area = dot(normal, ray->axes[2]);
    bool inside = true, near_front = true, near_back = true;
    for (int i = 0; i < 3; i++) {
        const int from = (i + 1) % 3, to = (i + 2) % 3;
        const double length = hypot(x[to] - x[from], y[to] - y[from]);
        weights[i] = x[from] * y[to] - x[to] * y[from];
        inside &= (area < 0 ? -weights[i] : weights[i]) > error * length;
        near_front &= weights[i] <= error * length;
        near_back &= weights[i] >= -error * length;
        perimeter += length;
    }
    if (!near_front && !near_back)
        return false;

    const double nearest = fmin(z[0], fmin(z[1], z[2])), depth = fmax(z[0], fmax(z[1], z[2])) - nearest;
    intersection->front = area < 0;
    intersection->facing_certain = fabs(area) > error * perimeter;
    intersection->certain = inside && intersection->facing_certain;
    if (intersection->facing_certain) {
        intersection->u = weights[1] / area;
        intersection->v = weights[2] / area;
        intersection->barycentric_error = error * perimeter / fabs(area);
        intersection->t = dot(weights, z) / area / ray->length;
        intersection->t_error = (error + depth * intersection->barycentric_error) / ray->length;
    } else {
        intersection->barycentric_error = INFINITY;
        intersection->t = (nearest + depth / 2) / ray->length;
        intersection->t_error = (error + depth / 2) / ray->length;
    }
    return true;
}

/* AABBs may grow as an implementation likes, so only the certain intersections are of interest. */
static bool intersect_aabb(const ObjectRay *local, const Ray *ray, Intersection *intersection)
{
    const Vec low = intersection->primitive->corners[0], high = intersection->primitive->corners[1];
    const double error = local->error + local->relative_error * larger(largest(low), largest(high));
    const double lows[] = {low.x + error, low.y + error, low.z + error};
    const double highs[] = {high.x - error, high.y - error, high.z - error};
    double enter = ray->t_min, leave = ray->t_max;
    for (int i = 0; i < 3 && enter <= leave; i++) {
        if (lows[i] > highs[i])
            return false;
        const double a = (lows[i] - local->origin[i]) / local->direction[i];
        const double b = (highs[i] - local->origin[i]) / local->direction[i];
        enter = larger(enter, a < b ? a : b);
        leave = -larger(-leave, a < b ? -b : -a);
    }
    intersection->t = enter;
    intersection->certain = true;
    return enter <= leave && isfinite(enter);
}

bool oracle_visible(const Ray *ray, const Instance *instance, const Primitive *primitive, bool *opaque)
{
    const bool triangle = instance->blas->contents.type == VK_GEOMETRY_TYPE_TRIANGLES_KHR;
    *opaque = primitive->flags & VK_GEOMETRY_OPAQUE_BIT_KHR;
    if (instance->flags &
        (VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR | VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR))
        *opaque = instance->flags & VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR;
    if (ray->flags & (RAY_OPAQUE | RAY_NO_OPAQUE))
        *opaque = ray->flags & RAY_OPAQUE;
    const uint32_t culled_by =
        (*opaque ? RAY_CULL_OPAQUE : RAY_CULL_NO_OPAQUE) | (triangle ? RAY_SKIP_TRIANGLES : RAY_SKIP_AABBS);
    return primitive->active && (instance->mask & ray->mask & 0xFF) && !(ray->flags & culled_by);
}

/* Applies the ray's interval and the rules of facing to a triangle. */
static bool passes_culling(const Ray *ray, const Instance *instance, Intersection *intersection)
{
    const double earliest = intersection->t - intersection->t_error,
                 latest = intersection->t + intersection->t_error;
    intersection->certain &= earliest > ray->t_min && latest < ray->t_max;
    if (instance->flags & VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR)
        intersection->front = !intersection->front;
    const bool culled = (ray->flags & (intersection->front ? RAY_CULL_FRONT_FACING : RAY_CULL_BACK_FACING)) &&
                        !(instance->flags & VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR);
    return latest >= ray->t_min && earliest <= ray->t_max && !(culled && intersection->facing_certain);
}

static void append(Intersections *intersections, const Intersection *intersection)
{
    if (intersections->count == intersections->capacity) {
        intersections->capacity = 2 * intersections->capacity + 64;
        Intersection *items = allocate(intersections->capacity, sizeof *items);
        for (uint32_t i = 0; i < intersections->count; i++)
            items[i] = intersections->items[i];
        intersections->items = items;
    }
    intersections->items[intersections->count++] = *intersection;
}

void oracle_intersect(const AccelStruct *tlas, const Ray *ray, Intersections *intersections)
{
    intersections->count = 0;
    for (uint32_t i = 0; i < tlas->contents.count; i++) {
        const Instance *instance = &tlas->contents.instances[i];
        if (!instance->blas)
            continue;
        const Contents *contents = &instance->blas->contents;
        const ObjectRay local = to_object_space(ray, &instance->transform);
        Intersection intersection = {.instance = i,
                                     .triangle = contents->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR};
        for (uint32_t n = 0; n < contents->count; n++) {
            intersection.primitive = &contents->primitives[n];
            const bool hit = intersection.triangle ? intersect_triangle(&local, &intersection) &&
                                                         passes_culling(ray, instance, &intersection)
                                                   : intersect_aabb(&local, ray, &intersection);
            if (hit && oracle_visible(ray, instance, intersection.primitive, &intersection.opaque))
                append(intersections, &intersection);
        }
    }
}
