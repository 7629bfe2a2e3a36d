/* The geometry and rays of a benchmark, with the right answers. Made once, for every provider. */
#ifndef COPPICE_CLI_BENCH_WORKLOAD_H
#define COPPICE_CLI_BENCH_WORKLOAD_H

#include "cli/bench/oracle.h"
#include "cli/bench/repetition.h"

enum {
    SAMPLE_COUNT = 1024,        /* rays checked in each trace */
    SMALL_BLAS_TRIANGLES = 256, /* in each BLAS of the batch */
    INTERLEAVED_PARTS = 16,
    LATTICE_SIDE = 4,
    LATTICE_INSTANCES = LATTICE_SIDE * LATTICE_SIDE * LATTICE_SIDE,
};

enum rows {
    ROWS_BUILD = 1 << 0,
    ROWS_UPDATE = 1 << 1,
    ROWS_TRACE = 1 << 2,
    ROWS_INSTANCES = 1 << 3,
    ROWS_BATCH = 1 << 4,
    ROWS_COPIES = 1 << 5,
    ROWS_SPLIT = 1 << 6,
    ROWS_REBRAID = 1 << 7,
    ROWS_SAH = 1 << 8,
    ROWS_HOST = 1 << 9,
    ROWS_START = 1 << 10,
    ROWS_PATHS = 1 << 11,
    ROWS_RECORDING = 1 << 12,
    ROWS_ALL = (1 << 13) - 1,
    ROWS_OF_SMALL_BLASES = ROWS_INSTANCES | ROWS_BATCH,
    ROWS_OF_WHOLE_MESH =
        ROWS_ALL & ~(ROWS_OF_SMALL_BLASES | ROWS_HOST | ROWS_START | ROWS_PATHS | ROWS_RECORDING),
};

struct settings {
    unsigned rows;
    unsigned material_steps; /* a bit for each count that --materials names */
    struct run_limits run_limits;
    uint32_t tile, side, batch, instances, crowding, draws; /* as the options; `side` is --size */
    uint32_t hit_shaders;                                   /* 0 leaves their row out */
    bool turned;
};

struct ray_set {
    struct ray *rays; /* null where no row needs them */
    const struct oracle *oracle;
    uint32_t samples[SAMPLE_COUNT];
    double max_t[SAMPLE_COUNT]; /* from oracle_max_t */
};

enum ray_kind {
    RAYS_CAMERA,
    RAYS_SCATTERED,
    RAYS_INSTANCES,
    RAYS_INTERLEAVED, /* of the camera, and then scattered */
    RAYS_OVERLAPPING = RAYS_INTERLEAVED + 2,
    RAYS_SEPARATE = RAYS_OVERLAPPING + 2,
    RAY_KINDS = RAYS_SEPARATE + 2,
};

/* Instances of one tile of the mesh, or of its parts. */
struct instance_group {
    struct oracle_instance instances[LATTICE_INSTANCES];
    struct oracle oracle;
};

struct workload {
    struct settings settings;
    struct mesh mesh; /* tiled */
    struct oracle_instance whole;
    struct oracle mesh_oracle;
    struct mesh batch_mesh; /* the batch's triangles, with vertices of their own */
    struct oracle_instance *instances;
    struct oracle instance_oracle;
    struct mesh parts; /* the first tile's triangles, part by part */
    struct instance_group interleaved, overlapping, separate;
    struct ray_set ray_sets[RAY_KINDS];
};

struct camera {
    vec3 eye, forward, right, down;
};

/* It looks towards the centre. The picture is one unit wide at a distance of one, which is 53 degrees. */
struct camera camera_above_corner(struct aabb bounds);

struct workload *workload_create(const struct mesh *mesh, struct settings settings);
void workload_destroy(struct workload *workload);

#endif
