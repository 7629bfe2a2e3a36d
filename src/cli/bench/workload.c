#include "cli/bench/workload.h"

#include "cli/common/command.h"
#include "os/thread.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>

#define ORACLE_THREADS 16

/* The least limit on a structure's primitives that Vulkan allows. */
#define MOST_TRIANGLES ((1u << 29) - 1)

/* By 45 degrees about y and then about x. */
static VkTransformMatrixKHR turn(void)
{
    float root = sqrtf(0.5f);
    return (VkTransformMatrixKHR){{{root, 0, root, 0}, {0.5f, root, -0.5f, 0}, {-0.5f, root, 0.5f, 0}}};
}

static struct mesh tile_mesh(const struct mesh *tile, vec3 size, uint32_t copies)
{
    if ((uint64_t)tile->triangle_count * copies * copies > MOST_TRIANGLES)
        fail("--tile %u makes more than %u triangles", copies, MOST_TRIANGLES);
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
static void copy_triangle(struct mesh *soup, const struct mesh *mesh, uint32_t triangle)
{
    uint32_t first = soup->vertex_count;
    for (int corner = 0; corner < 3; corner++)
        mesh_add_vertex(soup, mesh_corner(mesh, triangle, corner));
    mesh_add_triangle(soup, first, first + 1, first + 2);
}

/* Consecutive triangles, from the start again where the mesh has too few. */
static struct mesh unindex(const struct mesh *mesh, uint32_t triangle_count)
{
    struct mesh soup = {0};
    for (uint32_t i = 0, source = 0; i < triangle_count; i++) {
        copy_triangle(&soup, mesh, source);
        if (++source == mesh->triangle_count)
            source = 0;
    }
    return soup;
}

/* Turns an object at random about its centre, and puts that at `place`. */
static VkTransformMatrixKHR tumble(vec3 centre, vec3 place, uint64_t *random)
{
    vec3 up = random_direction(random);
    float angle = random_between(random, 0, 2 * PI);
    VkTransformMatrixKHR turned = placement((vec3){0}, up, angle, 1);
    return placement(subtract(place, transform_point(&turned, centre)), up, angle, 1);
}

/* In a cube that gives each instance about as much room as it spans. */
static struct piece *scatter_instances(const struct mesh *soup, uint32_t count, uint64_t *random)
{
    uint32_t structures = soup->triangle_count / SMALL_TRIANGLES;
    vec3 *centres = allocate(structures, sizeof(*centres));
    float mean_span = 0;
    for (uint32_t i = 0; i < structures; i++) {
        struct box bounds = mesh_bounds(soup, i * SMALL_TRIANGLES, SMALL_TRIANGLES);
        if (isfinite(length(box_size(bounds)))) {
            centres[i] = box_centre(bounds);
            mean_span += length(box_size(bounds)) / (float)structures;
        }
    }

    float side = mean_span * cbrtf((float)count);
    struct piece *pieces = allocate(count, sizeof(*pieces));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t structure = random_below(random, structures);
        vec3 place = random_point(random, 0, side);
        pieces[i] = (struct piece){structure * SMALL_TRIANGLES, SMALL_TRIANGLES,
                                   tumble(centres[structure], place, random)};
    }
    free(centres);
    return pieces;
}

/* From above one corner towards the centre, over 53 degrees, block by block. */
static struct ray *camera_rays(struct box bounds, uint32_t side)
{
    vec3 eye = along(bounds.high, UP, 0.25f * length(box_size(bounds)));
    vec3 forward = normalize(subtract(box_centre(bounds), eye));
    vec3 right = around(forward, 0), level = cross(forward, UP);
    if (length(level) > 0)
        right = normalize(level);
    vec3 down = cross(forward, right);

    struct ray *rays = allocate((size_t)side * side, sizeof(*rays));
    struct ray *next = rays;
    for (uint32_t top = 0; top < side; top += BLOCK_SIDE) {
        for (uint32_t left = 0; left < side; left += BLOCK_SIDE) {
            for (uint32_t i = 0; i < BLOCK_SIDE * BLOCK_SIDE; i++) {
                uint32_t x = left + i % BLOCK_SIDE, y = top + i / BLOCK_SIDE;
                vec3 direction = along(forward, right, ((float)x + 0.5f) / (float)side - 0.5f);
                direction = along(direction, down, ((float)y + 0.5f) / (float)side - 0.5f);
                *next++ = (struct ray){eye, 0, normalize(direction), FLT_MAX};
            }
        }
    }
    return rays;
}

/* From the triangles of the first piece, placed as any piece is. */
static struct ray *scattered_rays(const struct oracle *oracle, float t_min, uint32_t count, uint64_t *random)
{
    struct ray *rays = allocate(count, sizeof(*rays));
    /* The cache misses of a large mesh overlap in a loop that does nothing else. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = random_below(random, oracle->pieces->count);
        for (int corner = 0; corner < 3; corner++)
            rays[i].origin = along(rays[i].origin, mesh_corner(oracle->mesh, triangle, corner), 1.0f / 3);
    }
    for (uint32_t i = 0; i < count; i++) {
        vec3 origin = isnan(dot(rays[i].origin, UP)) ? (vec3){0} : rays[i].origin;
        origin =
            transform_point(&oracle->pieces[random_below(random, oracle->piece_count)].transform, origin);
        rays[i] = (struct ray){origin, t_min, random_direction(random), FLT_MAX};
    }
    return rays;
}

struct share {
    OsThread thread;
    struct ray_set *set;
    uint32_t first;
};

static void find_limits(void *argument)
{
    const struct share *share = argument;
    struct ray_set *set = share->set;
    for (uint32_t i = share->first; i < SAMPLE_COUNT; i += ORACLE_THREADS)
        set->limits[i] = oracle_limit(set->oracle, &set->rays[set->samples[i]]);
}

static void add_ray_set(struct workload *workload, enum ray_kind kind, struct ray *rays,
                        const struct oracle *oracle, uint64_t *random)
{
    struct ray_set *set = &workload->ray_sets[kind];
    set->rays = rays;
    set->oracle = oracle;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        set->samples[i] = random_below(random, workload->settings.side * workload->settings.side);

    struct share shares[ORACLE_THREADS];
    for (uint32_t i = 0; i < ORACLE_THREADS; i++) {
        shares[i] = (struct share){.set = set, .first = i};
        if (!os_thread_start(&shares[i].thread, find_limits, &shares[i]))
            fail("cannot start a thread");
    }
    for (uint32_t i = 0; i < ORACLE_THREADS; i++)
        os_thread_join(&shares[i].thread);
}

static void add_scattered_rays(struct workload *workload, enum ray_kind kind, const struct oracle *oracle,
                               struct box tile, uint64_t *random)
{
    uint32_t side = workload->settings.side;
    struct ray *rays = scattered_rays(oracle, 1e-4f * length(box_size(tile)), side * side, random);
    add_ray_set(workload, kind, rays, oracle, random);
}

static void add_cluster_rays(struct workload *workload, struct cluster *cluster, enum ray_kind camera,
                             struct box tile, uint64_t *random)
{
    add_ray_set(workload, camera, camera_rays(cluster->oracle.bounds, workload->settings.side),
                &cluster->oracle, random);
    add_scattered_rays(workload, camera + 1, &cluster->oracle, tile, random);
}

/* On a cubic lattice, whose pitch is a share of the tile's diagonal. From 1 up, no two boxes overlap. */
static void add_lattice(struct workload *workload, struct cluster *cluster, enum ray_kind camera,
                        uint32_t triangle_count, float share)
{
    struct box tile = mesh_bounds(&workload->mesh, 0, triangle_count);
    uint64_t random = 4;
    for (uint32_t i = 0; i < CLUSTER_INSTANCES; i++) {
        uint32_t x = i % CLUSTER_SIDE, y = i / CLUSTER_SIDE % CLUSTER_SIDE,
                 z = i / CLUSTER_SIDE / CLUSTER_SIDE;
        vec3 place = scale((vec3){(float)x, (float)y, (float)z}, share * length(box_size(tile)));
        cluster->pieces[i] = (struct piece){0, triangle_count, tumble(box_centre(tile), place, &random)};
    }
    cluster->oracle = oracle_create(&workload->mesh, cluster->pieces, CLUSTER_INSTANCES);
    add_cluster_rays(workload, cluster, camera, tile, &random);
}

/* As a scene that is split by material: runs of triangles are dealt out, so that each part spans the whole.
 */
static void add_interleaved_parts(struct workload *workload, uint32_t triangle_count)
{
    struct mesh *parts = &workload->parts;
    struct cluster *cluster = &workload->interleaved;
    uint32_t count = (triangle_count + INTERLEAVED_PARTS - 1) / INTERLEAVED_PARTS;
    for (uint32_t part = 0; part < INTERLEAVED_PARTS; part++) {
        cluster->pieces[part] = (struct piece){part * count, count, IDENTITY};
        for (uint32_t i = 0; i < count; i++) {
            uint32_t run = i / SMALL_TRIANGLES * INTERLEAVED_PARTS + part;
            copy_triangle(parts, &workload->mesh,
                          (run * SMALL_TRIANGLES + i % SMALL_TRIANGLES) % triangle_count);
        }
    }
    cluster->oracle = oracle_create(parts, cluster->pieces, INTERLEAVED_PARTS);
    add_cluster_rays(workload, cluster, RAYS_INTERLEAVED, cluster->oracle.bounds, &(uint64_t){5});
}

struct workload *workload_create(const struct mesh *mesh, struct settings settings)
{
    struct workload *workload = allocate(1, sizeof(*workload));
    workload->settings = settings;
    struct mesh turned = {0};
    if (settings.turned) {
        mesh_append(&turned, mesh, turn());
        mesh = &turned;
    }
    struct box tile = mesh_bounds(mesh, 0, mesh->triangle_count);
    workload->mesh = tile_mesh(mesh, box_size(tile), settings.tile);
    assert(workload->mesh.triangles);
    mesh_destroy(&turned);

    /* Each part has its own seed, so that it is the same whichever rows are chosen. */
    struct oracle *oracle = &workload->mesh_oracle;
    if (settings.rows & ROWS_OF_WHOLE_MESH) {
        workload->whole = (struct piece){0, workload->mesh.triangle_count, IDENTITY};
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
    if (settings.rows & ROWS_OF_SMALL_STRUCTURES) {
        uint64_t random = 3;
        workload->soup = unindex(&workload->mesh, settings.batch * SMALL_TRIANGLES);
        workload->instances = scatter_instances(&workload->soup, settings.instances, &random);
        oracle = &workload->instance_oracle;
        *oracle = oracle_create(&workload->soup, workload->instances, settings.instances);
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
    mesh_destroy(&workload->soup);
    mesh_destroy(&workload->mesh);
    free(workload);
}
