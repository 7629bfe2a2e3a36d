#include "geometry.h"

#include <math.h>

Vec vec(float x, float y, float z)
{
    return (Vec){x, y, z};
}

Vec plus(Vec a, Vec b)
{
    return vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

Vec minus(Vec a, Vec b)
{
    return vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

Vec times(Vec a, float factor)
{
    return vec(a.x * factor, a.y * factor, a.z * factor);
}

Vec random_point(float radius)
{
    const float x = random_between(-radius, radius), y = random_between(-radius, radius);
    return vec(x, y, random_between(-radius, radius));
}

Vec random_direction(void)
{
    const float z = random_between(-1, 1), angle = random_between(0, 2 * (float)M_PI),
                radius = sqrtf(1 - z * z);
    return vec(radius * cosf(angle), radius * sinf(angle), z);
}

Transform translation(Vec offset)
{
    return (Transform){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}}};
}

/* A reflection in a random plane times a triangular matrix, which keeps it far from singular. */
Transform random_transform(float radius)
{
    const Vec direction = random_direction();
    const float normal[] = {direction.x, direction.y, direction.z};
    Transform transform = translation(random_point(radius));
    for (int column = 0; column < 3; column++) {
        float stretch[3] = {0};
        for (int row = 0; row < column; row++)
            stretch[row] = random_between(-0.2f, 0.2f);
        stretch[column] = random_between(0.6f, 1.2f);
        stretch[column] *= random_below(2) ? 1.0f : -1.0f;
        const float along = normal[0] * stretch[0] + normal[1] * stretch[1] + normal[2] * stretch[2];
        for (int row = 0; row < 3; row++)
            transform.matrix[row][column] = stretch[row] - 2 * along * normal[row];
    }
    return transform;
}

Vec transformed(const Transform *transform, Vec point)
{
    float result[3];
    for (int i = 0; i < 3; i++) {
        const float *row = transform->matrix[i];
        result[i] =
            (float)((double)row[0] * point.x + (double)row[1] * point.y + (double)row[2] * point.z + row[3]);
    }
    return vec(result[0], result[1], result[2]);
}

static Geometry geometry_of(VkGeometryTypeKHR type, uint32_t count, uint32_t vertex_count)
{
    return (Geometry){
        .type = type,
        .flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR,
        .count = count,
        .vertices = allocate(vertex_count, sizeof(Vec)),
        .vertex_count = vertex_count,
    };
}

Geometry triangles(uint32_t count)
{
    return geometry_of(VK_GEOMETRY_TYPE_TRIANGLES_KHR, count, 3 * count);
}

Geometry mesh(uint32_t count, uint32_t vertex_count)
{
    Geometry geometry = geometry_of(VK_GEOMETRY_TYPE_TRIANGLES_KHR, count, vertex_count);
    geometry.indices = allocate(count, 3 * sizeof(uint32_t));
    return geometry;
}

Geometry aabbs(uint32_t count)
{
    Geometry geometry = geometry_of(VK_GEOMETRY_TYPE_AABBS_KHR, count, 0);
    geometry.aabbs = allocate(count, sizeof(Aabb));
    return geometry;
}

Geometry instances(uint32_t count)
{
    Geometry geometry = geometry_of(VK_GEOMETRY_TYPE_INSTANCES_KHR, count, 0);
    geometry.instances = allocate(count, sizeof(Instance));
    return geometry;
}

Vec *corner(Geometry geometry, uint32_t triangle, uint32_t which)
{
    const uint32_t index = 3 * triangle + which;
    return &geometry.vertices[geometry.indices ? geometry.indices[index] : index];
}

void set_triangle(Geometry geometry, uint32_t triangle, Vec a, Vec b, Vec c)
{
    *corner(geometry, triangle, 0) = a;
    *corner(geometry, triangle, 1) = b;
    *corner(geometry, triangle, 2) = c;
}

void set_indices(Geometry geometry, uint32_t triangle, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t *indices = &geometry.indices[(size_t)3 * triangle];
    indices[0] = a;
    indices[1] = b;
    indices[2] = c;
}

void set_flat_triangle(Geometry geometry, uint32_t triangle, Vec centre, float size)
{
    set_triangle(geometry, triangle, plus(centre, vec(-size, -size, 0)), plus(centre, vec(size, -size, 0)),
                 plus(centre, vec(0, size, 0)));
}

Aabb aabb_around(Vec centre, float size)
{
    return (Aabb){minus(centre, vec(size, size, size)), plus(centre, vec(size, size, size))};
}

Instance instance_of(const struct AccelStruct *accel_struct, Transform transform)
{
    return (Instance){.blas = accel_struct, .transform = transform, .mask = 0xFF};
}

static float primitive_size(uint32_t count)
{
    return fminf(0.3f, 1.5f / sqrtf((float)count));
}

Geometry scattered_triangles(uint32_t count)
{
    const Geometry geometry = triangles(count);
    for (uint32_t i = 0; i < count; i++) {
        const Vec centre = random_point(1);
        for (uint32_t which = 0; which < 3; which++)
            *corner(geometry, i, which) = plus(centre, times(random_direction(), primitive_size(count)));
    }
    return geometry;
}

Geometry scattered_aabbs(uint32_t count)
{
    const Geometry geometry = aabbs(count);
    for (uint32_t i = 0; i < count; i++) {
        const Aabb aabb = aabb_around(random_point(1), primitive_size(count) / 3);
        geometry.aabbs[i] = (Aabb){aabb.low, plus(aabb.high, random_point(primitive_size(count) / 2))};
    }
    return geometry;
}

Geometry slivers(uint32_t count)
{
    const Geometry geometry = splittable(triangles(count));
    for (uint32_t i = 0; i < count; i++) {
        const Vec tip = random_point(1), base = random_point(1);
        set_triangle(geometry, i, tip, base, plus(times(base, 0.98f), times(random_direction(), 0.01f)));
    }
    return geometry;
}

Geometry terrain(uint32_t count)
{
    uint32_t cells = 1;
    while (2 * cells * cells <= count)
        cells++;
    const uint32_t side = cells + 1;
    const float step = 2 / (float)cells;
    const Geometry geometry = mesh(count, side * side);
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            const float x = (float)column * step - 1, y = (float)row * step - 1;
            geometry.vertices[row * side + column] =
                vec(x, y, sinf(4 * x) * cosf(3 * y) / 3 + random_between(0, step / 4));
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t first = (i / 2 / cells) * side + ((i / 2) % cells);
        if (i % 2)
            set_indices(geometry, i, first + 1, first + side + 1, first + side);
        else
            set_indices(geometry, i, first, first + 1, first + side);
    }
    return geometry;
}

Geometry scattered_instances(uint32_t count, const struct AccelStruct *blas)
{
    const Geometry geometry = instances(count);
    for (uint32_t i = 0; i < count; i++) {
        geometry.instances[i] = instance_of(blas, random_transform(2 * cbrtf((float)count)));
        geometry.instances[i].custom_index = random_bits() >> 8;
        geometry.instances[i].sbt_offset = random_bits() >> 8;
    }
    return geometry;
}

Geometry sphere(uint32_t rings, uint32_t segments)
{
    const uint32_t north = rings * segments, south = north + 1;
    const Geometry geometry = mesh(2 * rings * segments, south + 1);
    geometry.vertices[north] = vec(0, 0, 1);
    geometry.vertices[south] = vec(0, 0, -1);
    uint32_t count = 0;
    for (uint32_t ring = 0; ring < rings; ring++) {
        for (uint32_t segment = 0; segment < segments; segment++) {
            const float down = (float)M_PI * (float)(ring + 1) / (float)(rings + 1);
            const float round = 2 * (float)M_PI * (float)segment / (float)segments;
            const uint32_t here = ring * segments + segment,
                           next = ring * segments + ((segment + 1) % segments);
            geometry.vertices[here] = vec(sinf(down) * cosf(round), sinf(down) * sinf(round), cosf(down));
            if (ring == 0)
                set_indices(geometry, count++, north, here, next);
            set_indices(geometry, count++, here, ring + 1 < rings ? here + segments : south, next);
            if (ring + 1 < rings)
                set_indices(geometry, count++, next, here + segments, next + segments);
        }
    }
    return geometry;
}

Geometry stacked_triangles(uint32_t count)
{
    const Geometry geometry = triangles(count);
    for (uint32_t i = 0; i < count; i++)
        set_flat_triangle(geometry, i, vec(0, 0, (float)i + 1), 1);
    return geometry;
}

Geometry stacked_aabbs(uint32_t count)
{
    const Geometry geometry = aabbs(count);
    for (uint32_t i = 0; i < count; i++)
        geometry.aabbs[i] = aabb_around(vec(0, 0, (float)i + 1), 0.25f);
    return geometry;
}

Geometry opaque(Geometry geometry)
{
    geometry.flags |= VK_GEOMETRY_OPAQUE_BIT_KHR;
    return geometry;
}

Geometry splittable(Geometry geometry)
{
    geometry.flags &= ~(VkGeometryFlagsKHR)VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
    return geometry;
}

Geometry unindexed(Geometry geometry)
{
    Geometry result = triangles(geometry.count);
    result.flags = geometry.flags;
    for (uint32_t i = 0; i < 3 * geometry.count; i++)
        result.vertices[i] = *corner(geometry, i / 3, i % 3);
    return result;
}

void deactivate(Geometry geometry, uint32_t primitive)
{
    if (geometry.instances)
        geometry.instances[primitive].blas = NULL;
    else if (geometry.aabbs)
        geometry.aabbs[primitive].low.x = NAN;
    else
        corner(geometry, primitive, primitive % 3)->x = NAN;
}

void jitter(Geometry geometry, float distance)
{
    for (uint32_t i = 0; i < geometry.vertex_count; i++)
        geometry.vertices[i] = plus(geometry.vertices[i], random_point(distance));
    for (uint32_t i = 0; geometry.aabbs && i < geometry.count; i++) {
        const Vec offset = random_point(distance);
        geometry.aabbs[i] = (Aabb){plus(geometry.aabbs[i].low, offset), plus(geometry.aabbs[i].high, offset)};
    }
    for (uint32_t i = 0; geometry.instances && i < geometry.count; i++)
        for (int row = 0; row < 3; row++)
            geometry.instances[i].transform.matrix[row][3] += random_between(-distance, distance);
}
