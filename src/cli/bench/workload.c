#include "cli/bench/workload.h"

#include "cli/common/command.h"
#include "os/thread.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>

#define ORACLE_THREADS 16

/* The least maxPrimitiveCount that Vulkan allows. */
#define MAX_TRIANGLES ((1u << 29) - 1)

/* By 45 degrees about y and then about x. */
static VkTransformMatrixKHR diagonal_rotation(void)
{
    float root = sqrtf(0.5f);
    return (VkTransformMatrixKHR){{{root, 0, root, 0}, {0.5f, root, -0.5f, 0}, {-0.5f, root, 0.5f, 0}}};
}

static struct mesh tile_mesh(const struct mesh *tile, vec3 size, uint32_t copies)
{
    if ((uint64_t)tile->triangle_count * copies * copies > MAX_TRIANGLES)
        fail("--tile %u makes more than %u triangles", copies, MAX_TRIANGLES);
    struct mesh mesh = {0};
    for (uint32_t z = 0; z < copies; z++) {
        for (uint32_t x = 0; x < copies; x++) {
            VkTransformMatrixKHR shift = IDENTITY;
            shift.matrix[0][3] = 1.05f * size.x * (float)x;
            shift.matrix[2][3] = 1.05f * size.z * (float)z;
            mesh_append(&mesh, tile, shift);
        }
    }
    return mesh;
}

/* With vertices of its own. */
static void copy_triangle(struct mesh *batch_mesh, const struct mesh *mesh, uint32_t triangle)
{
    uint32_t first = batch_mesh->vertex_count;
    for (int corner = 0; corner < 3; corner++)
        mesh_add_vertex(batch_mesh, mesh_corner(mesh, triangle, corner));
    mesh_add_triangle(batch_mesh, first, first + 1, first + 2);
}

/* Consecutive triangles, from the start again where the mesh has too few. */
static struct mesh unindex(const struct mesh *mesh, uint32_t triangle_count)
{
    struct mesh batch_mesh = {0};
    for (uint32_t i = 0, source = 0; i < triangle_count; i++) {
        copy_triangle(&batch_mesh, mesh, source);
        if (++source == mesh->triangle_count)
            source = 0;
    }
    return batch_mesh;
}

/* Rotates an object at random about its centre, and moves that to `position`. */
static VkTransformMatrixKHR random_transform(vec3 centre, vec3 position, uint64_t *random)
{
    vec3 up = random_direction(random);
    float angle = random_between(random, 0, 2 * PI);
    VkTransformMatrixKHR turned = make_transform((vec3){0}, up, angle, 1);
    return make_transform(subtract(position, transform_point(&turned, centre)), up, angle, 1);
}

/* In a cube that gives each instance about as much room as it spans. */
static struct oracle_instance *scatter_instances(const struct mesh *batch_mesh, uint32_t count,
                                                 uint64_t *random)
{
    uint32_t blas_count = batch_mesh->triangle_count / SMALL_BLAS_TRIANGLES;
    vec3 *centres = allocate(blas_count, sizeof(*centres));
    float mean_span = 0;
    for (uint32_t i = 0; i < blas_count; i++) {
        struct aabb bounds = mesh_bounds(batch_mesh, i * SMALL_BLAS_TRIANGLES, SMALL_BLAS_TRIANGLES);
        if (isfinite(length(aabb_size(bounds)))) {
            centres[i] = aabb_centre(bounds);
            mean_span += length(aabb_size(bounds)) / (float)blas_count;
        }
    }

    float side = mean_span * cbrtf((float)count);
    struct oracle_instance *instances = allocate(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t blas = random_below(random, blas_count);
        vec3 position = random_point(random, 0, side);
        instances[i] = (struct oracle_instance){blas * SMALL_BLAS_TRIANGLES, SMALL_BLAS_TRIANGLES,
                                                random_transform(centres[blas], position, random)};
    }
    free(centres);
    return instances;
}

struct camera camera_above_corner(struct aabb bounds)
{
    vec3 eye = add_scaled(bounds.high, UP, 0.25f * length(aabb_size(bounds)));
    vec3 forward = normalize(subtract(aabb_centre(bounds), eye));
    vec3 right = perpendicular(forward, 0), level = cross(forward, UP);
    if (length(level) > 0)
        right = normalize(level);
    return (struct camera){eye, forward, right, cross(forward, right)};
}

/* Block by block. */
static struct ray *camera_rays(struct aabb bounds, uint32_t side)
{
    struct camera camera = camera_above_corner(bounds);
    struct ray *rays = allocate((size_t)side * side, sizeof(*rays));
    struct ray *next = rays;
    for (uint32_t top = 0; top < side; top += BLOCK_SIDE) {
        for (uint32_t left = 0; left < side; left += BLOCK_SIDE) {
            for (uint32_t i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++) {
                uint32_t x = left + i % BLOCK_SIDE, y = top + i / BLOCK_SIDE;
                vec3 direction =
                    add_scaled(camera.forward, camera.right, ((float)x + 0.5f) / (float)side - 0.5f);
                direction = add_scaled(direction, camera.down, ((float)y + 0.5f) / (float)side - 0.5f);
                *next++ = (struct ray){camera.eye, 0, normalize(direction), FLT_MAX};
            }
        }
    }
    return rays;
}

/* From the triangles of the first instance, under a random instance's transform. */
static struct ray *scattered_rays(const struct oracle *oracle, float t_min, uint32_t count, uint64_t *random)
{
    struct ray *rays = allocate(count, sizeof(*rays));
    /* The cache misses of a large mesh overlap in a loop that does nothing else. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = random_below(random, oracle->instances->count);
        for (int corner = 0; corner < 3; corner++)
            rays[i].origin =
                add_scaled(rays[i].origin, mesh_corner(oracle->mesh, triangle, corner), 1.0f / 3);
    }
    for (uint32_t i = 0; i < count; i++) {
        vec3 origin = isnan(dot(rays[i].origin, UP)) ? (vec3){0} : rays[i].origin;
        origin = transform_point(&oracle->instances[random_below(random, oracle->instance_count)].transform,
                                 origin);
        rays[i] = (struct ray){origin, t_min, random_direction(random), FLT_MAX};
    }
    return rays;
}

struct oracle_task {
    OsThread thread;
    struct ray_set *set;
    uint32_t first;
};

static void compute_max_t(void *argument)
{
    const struct oracle_task *task = argument;
    struct ray_set *set = task->set;
    for (uint32_t i = task->first; i < SAMPLE_COUNT; i += ORACLE_THREADS)
        set->max_t[i] = oracle_max_t(set->oracle, &set->rays[set->samples[i]]);
}

static void add_ray_set(struct workload *workload, enum ray_kind kind, struct ray *rays,
                        const struct oracle *oracle, uint64_t *random)
{
    struct ray_set *set = &workload->ray_sets[kind];
    set->rays = rays;
    set->oracle = oracle;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        set->samples[i] = random_below(random, workload->settings.side * workload->settings.side);

    struct oracle_task tasks[ORACLE_THREADS];
    for (uint32_t i = 0; i < ORACLE_THREADS; i++) {
        tasks[i] = (struct oracle_task){.set = set, .first = i};
        if (!os_thread_start(&tasks[i].thread, compute_max_t, &tasks[i]))
            fail("cannot start a thread");
    }
    for (uint32_t i = 0; i < ORACLE_THREADS; i++)
        os_thread_join(&tasks[i].thread);
}

static void add_scattered_rays(struct workload *workload, enum ray_kind kind, const struct oracle *oracle,
                               struct aabb tile, uint64_t *random)
{
    uint32_t side = workload->settings.side;
    struct ray *rays = scattered_rays(oracle, 1e-4f * length(aabb_size(tile)), side * side, random);
    add_ray_set(workload, kind, rays, oracle, random);
}

static void add_group_rays(struct workload *workload, struct instance_group *group, enum ray_kind camera,
                           struct aabb tile, uint64_t *random)
{
    add_ray_set(workload, camera, camera_rays(group->oracle.bounds, workload->settings.side), &group->oracle,
                random);
    add_scattered_rays(workload, camera + 1, &group->oracle, tile, random);
}

/* On a cubic lattice. `pitch` is in diagonals of the tile: from 1 up, no two AABBs overlap. */
static void add_lattice(struct workload *workload, struct instance_group *group, enum ray_kind camera,
                        uint32_t triangle_count, float pitch)
{
    struct aabb tile = mesh_bounds(&workload->mesh, 0, triangle_count);
    uint64_t random = 4;
    for (uint32_t i = 0; i < LATTICE_INSTANCES; i++) {
        uint32_t x = i % LATTICE_SIDE, y = i / LATTICE_SIDE % LATTICE_SIDE,
                 z = i / LATTICE_SIDE / LATTICE_SIDE;
        vec3 position = scale((vec3){(float)x, (float)y, (float)z}, pitch * length(aabb_size(tile)));
        group->instances[i] = (struct oracle_instance){
            0, triangle_count, random_transform(aabb_centre(tile), position, &random)};
    }
    group->oracle = oracle_create(&workload->mesh, group->instances, LATTICE_INSTANCES);
    add_group_rays(workload, group, camera, tile, &random);
}

/* Like a scene that is split by material: runs of triangles go to the parts in turn, so that each part spans
 * the whole mesh. */
static void add_interleaved_parts(struct workload *workload, uint32_t triangle_count)
{
    struct mesh *parts = &workload->parts;
    struct instance_group *group = &workload->interleaved;
    uint32_t count = (triangle_count + INTERLEAVED_PARTS - 1) / INTERLEAVED_PARTS;
    for (uint32_t part = 0; part < INTERLEAVED_PARTS; part++) {
        group->instances[part] = (struct oracle_instance){part * count, count, IDENTITY};
        for (uint32_t i = 0; i < count; i++) {
            uint32_t run = i / SMALL_BLAS_TRIANGLES * INTERLEAVED_PARTS + part;
            copy_triangle(parts, &workload->mesh,
                          (run * SMALL_BLAS_TRIANGLES + i % SMALL_BLAS_TRIANGLES) % triangle_count);
        }
    }
    group->oracle = oracle_create(parts, group->instances, INTERLEAVED_PARTS);
    add_group_rays(workload, group, RAYS_INTERLEAVED, group->oracle.bounds, &(uint64_t){5});
}

struct workload *workload_create(const struct mesh *mesh, struct settings settings)
{
    struct workload *workload = allocate(1, sizeof(*workload));
    workload->settings = settings;
    struct mesh turned = {0};
    if (settings.turned) {
        mesh_append(&turned, mesh, diagonal_rotation());
        mesh = &turned;
    }
    struct aabb tile = mesh_bounds(mesh, 0, mesh->triangle_count);
    workload->mesh = tile_mesh(mesh, aabb_size(tile), settings.tile);
    assert(workload->mesh.triangles);
    mesh_destroy(&turned);

    /* Each part has its own seed, so that it is the same whichever rows are selected. */
    struct oracle *oracle = &workload->mesh_oracle;
    if (settings.rows & ROWS_OF_WHOLE_MESH) {
        workload->whole = (struct oracle_instance){0, workload->mesh.triangle_count, IDENTITY};
        *oracle = oracle_create(&workload->mesh, &workload->whole, 1);
        add_ray_set(workload, RAYS_CAMERA, camera_rays(oracle->bounds, settings.side), oracle,
                    &(uint64_t){1});
    }
    if (settings.rows & (ROWS_TRACE | ROWS_SPLIT))
        add_scattered_rays(workload, RAYS_SCATTERED, oracle, tile, &(uint64_t){2});
    if (settings.rows & ROWS_REBRAID) {
        uint32_t triangle_count = workload->mesh.triangle_count / (settings.tile * settings.tile);
        add_interleaved_parts(workload, triangle_count);
        add_lattice(workload, &workload->overlapping, RAYS_OVERLAPPING, triangle_count,
                    1 / (float)settings.crowding);
        add_lattice(workload, &workload->separate, RAYS_SEPARATE, triangle_count, 1);
    }
    if (settings.rows & ROWS_OF_SMALL_BLASES) {
        uint64_t random = 3;
        workload->batch_mesh = unindex(&workload->mesh, settings.batch * SMALL_BLAS_TRIANGLES);
        workload->instances = scatter_instances(&workload->batch_mesh, settings.instances, &random);
        oracle = &workload->instance_oracle;
        *oracle = oracle_create(&workload->batch_mesh, workload->instances, settings.instances);
        add_ray_set(workload, RAYS_INSTANCES, camera_rays(oracle->bounds, settings.side), oracle, &random);
    }
    return workload;
}

void workload_destroy(struct workload *workload)
{
    for (int kind = 0; kind < RAY_KINDS; kind++)
        free(workload->ray_sets[kind].rays);
    oracle_destroy(&workload->separate.oracle);
    oracle_destroy(&workload->overlapping.oracle);
    oracle_destroy(&workload->interleaved.oracle);
    oracle_destroy(&workload->instance_oracle);
    oracle_destroy(&workload->mesh_oracle);
    free(workload->instances);
    mesh_destroy(&workload->parts);
    mesh_destroy(&workload->batch_mesh);
    mesh_destroy(&workload->mesh);
    free(workload);
}
