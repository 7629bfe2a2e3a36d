#include "cli/bench/oracle.h"

#include "cli/common/command.h"

#include <stdbool.h>
#include <stdlib.h>

#define RUN_LENGTH 256

/* How far rounding may move a point, as a share of the largest coordinate: 16 units in the last place. */
#define ROUNDING 0x1p-19

struct run {
    struct box bounds;
    uint32_t piece, first;
};

typedef struct {
    double x, y, z;
} dvec3;

/* A frame in which the ray leaves the origin along z. */
struct view {
    dvec3 origin, axes[3];
    double tolerance;
};

/* How a ray meets a triangle. */
struct meeting {
    dvec3 corners[3]; /* in the view */
    double area;      /* twice the signed area that the ray sees */
    double t;
    double margin; /* how far inside the nearest edge the ray passes */
    double slack;  /* how far rounding may move the hit: more at a grazing angle, or on a sliver */
};

static dvec3 widen(vec3 a)
{
    return (dvec3){a.x, a.y, a.z};
}

static dvec3 difference(dvec3 a, dvec3 b)
{
    return (dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static double inner(dvec3 a, dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static dvec3 unit_cross(dvec3 a, dvec3 b)
{
    dvec3 c = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    double size = sqrt(inner(c, c));
    return (dvec3){c.x / size, c.y / size, c.z / size};
}

static struct view view_along(const struct oracle *oracle, const struct ray *ray)
{
    dvec3 z = widen(ray->direction);
    dvec3 x = unit_cross(z, widen(around(ray->direction, 0)));
    float reach = fmaxf(length(ray->origin), fmaxf(length(oracle->bounds.low), length(oracle->bounds.high)));
    return (struct view){widen(ray->origin), {x, unit_cross(z, x), z}, reach * ROUNDING};
}

static void project(const struct oracle *oracle, const struct view *view, const struct piece *piece,
                    uint32_t primitive, dvec3 corners[3])
{
    for (int i = 0; i < 3; i++) {
        dvec3 corner = widen(mesh_corner(oracle->mesh, piece->first + primitive, i));
        double world[3];
        for (int axis = 0; axis < 3; axis++) {
            const float *row = piece->transform.matrix[axis];
            world[axis] = inner((dvec3){row[0], row[1], row[2]}, corner) + row[3];
        }
        dvec3 offset = difference((dvec3){world[0], world[1], world[2]}, view->origin);
        corners[i] =
            (dvec3){inner(offset, view->axes[0]), inner(offset, view->axes[1]), inner(offset, view->axes[2])};
    }
}

/* False where the triangle lies wholly to one side of the ray. */
static bool meet(const struct oracle *oracle, const struct view *view, const struct piece *piece,
                 uint32_t primitive, struct meeting *meeting)
{
    dvec3 *p = meeting->corners;
    project(oracle, view, piece, primitive, p);
    double near = view->tolerance;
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
        longest_squared = fmax(longest_squared, inner(edges[i], edges[i]));
    }
    double area = weights[0] + weights[1] + weights[2];
    meeting->area = area;
    meeting->t = (weights[0] * p[0].z + weights[1] * p[1].z + weights[2] * p[2].z) / area;
    meeting->slack = near * (1 + longest_squared / fabs(area));
    meeting->margin = INFINITY;
    for (int i = 0; i < 3; i++)
        meeting->margin =
            fmin(meeting->margin, weights[i] * copysign(1, area) / hypot(edges[i].x, edges[i].y));
    return !isnan(area);
}

static uint32_t run_length(const struct piece *piece, uint32_t first)
{
    return piece->count - first < RUN_LENGTH ? piece->count - first : RUN_LENGTH;
}

static struct box transform_box(const VkTransformMatrixKHR *transform, struct box box)
{
    struct box result = EMPTY_BOX;
    for (int i = 0; i < 8; i++) {
        vec3 corner = {(i & 1 ? box.high : box.low).x, (i & 2 ? box.high : box.low).y,
                       (i & 4 ? box.high : box.low).z};
        box_grow(&result, transform_point(transform, corner));
    }
    return result;
}

/* Once for all the pieces that hold them. */
static struct box *bound_whole_runs(const struct mesh *mesh)
{
    uint32_t count = mesh->triangle_count / RUN_LENGTH;
    struct box *boxes = allocate(count + 1, sizeof(*boxes));
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = mesh_bounds(mesh, i * RUN_LENGTH, RUN_LENGTH);
    return boxes;
}

struct oracle oracle_create(const struct mesh *mesh, const struct piece *pieces, uint32_t piece_count)
{
    struct oracle oracle = {.mesh = mesh, .pieces = pieces, .piece_count = piece_count, .bounds = EMPTY_BOX};
    size_t room = 0;
    for (uint32_t i = 0; i < piece_count; i++)
        room += (pieces[i].count + RUN_LENGTH - 1) / RUN_LENGTH;
    oracle.runs = allocate(room, sizeof(*oracle.runs));

    struct box *whole_runs = bound_whole_runs(mesh);
    for (uint32_t i = 0; i < piece_count; i++) {
        const struct piece *piece = &pieces[i];
        for (uint32_t first = 0; first < piece->count; first += RUN_LENGTH) {
            uint32_t start = piece->first + first, count = run_length(piece, first);
            bool whole = start % RUN_LENGTH == 0 && count == RUN_LENGTH;
            struct box bounds = transform_box(&piece->transform, whole ? whole_runs[start / RUN_LENGTH]
                                                                       : mesh_bounds(mesh, start, count));
            if (!(bounds.low.x <= bounds.high.x)) /* every triangle is inactive */
                continue;
            oracle.runs[oracle.run_count++] = (struct run){bounds, i, first};
            box_grow(&oracle.bounds, bounds.low);
            box_grow(&oracle.bounds, bounds.high);
        }
    }
    free(whole_runs);
    return oracle;
}

void oracle_destroy(const struct oracle *oracle)
{
    free(oracle->runs);
}

/* Whether the box lies wholly to one side of the ray along one of the view's axes, or out of its range. */
static bool passes_by(const struct view *view, struct box box, double limit)
{
    dvec3 low = difference(widen(box.low), view->origin), high = difference(widen(box.high), view->origin);
    dvec3 twice_centre = {low.x + high.x, low.y + high.y, low.z + high.z}, size = difference(high, low);
    for (int i = 0; i < 3; i++) {
        dvec3 axis = view->axes[i];
        double centre = inner(twice_centre, axis) / 2;
        double reach = inner(size, (dvec3){fabs(axis.x), fabs(axis.y), fabs(axis.z)}) / 2 + view->tolerance;
        if (i < 2 ? fabs(centre) > reach : centre < -reach || centre - reach > limit)
            return true;
    }
    return false;
}

double oracle_limit(const struct oracle *oracle, const struct ray *ray)
{
    struct view view = view_along(oracle, ray);
    double limit = INFINITY;
    for (uint32_t i = 0; i < oracle->run_count; i++) {
        const struct run *run = &oracle->runs[i];
        if (passes_by(&view, run->bounds, limit))
            continue;
        const struct piece *piece = &oracle->pieces[run->piece];
        for (uint32_t j = 0; j < run_length(piece, run->first); j++) {
            struct meeting meeting;
            if (meet(oracle, &view, piece, run->first + j, &meeting) && meeting.margin > view.tolerance &&
                meeting.t - meeting.slack > ray->t_min && meeting.t + meeting.slack < ray->t_max)
                limit = fmin(limit, meeting.t + meeting.slack);
        }
    }
    return limit;
}

const char *oracle_judge(const struct oracle *oracle, const struct ray *ray, double limit,
                         const struct hit *hit)
{
    if (hit->primitive == NO_HIT)
        return isinf(limit) ? NULL : "a triangle was missed";
    if (hit->instance >= oracle->piece_count || hit->custom_index != hit->instance || hit->geometry != 0 ||
        hit->primitive >= oracle->pieces[hit->instance].count)
        return "no triangle has these indices";
    if (!(hit->t >= ray->t_min && hit->t <= ray->t_max))
        return "the distance is out of the ray's range";

    struct view view = view_along(oracle, ray);
    struct meeting meeting;
    if (!meet(oracle, &view, &oracle->pieces[hit->instance], hit->primitive, &meeting) ||
        meeting.margin < -view.tolerance)
        return "the ray passes this triangle by";
    if (fabs(hit->t - meeting.t) > meeting.slack)
        return "the distance is wrong";
    if (hit->t > limit)
        return "a nearer triangle was missed";

    const dvec3 *p = meeting.corners;
    double w = 1.0 - hit->u - hit->v;
    if (!(hypot(w * p[0].x + hit->u * p[1].x + hit->v * p[2].x,
                w * p[0].y + hit->u * p[1].y + hit->v * p[2].y) <= meeting.slack))
        return "the barycentrics are wrong";
    if (meeting.margin > view.tolerance && hit->front_face != (meeting.area < 0))
        return "the facing is wrong";
    return NULL;
}
