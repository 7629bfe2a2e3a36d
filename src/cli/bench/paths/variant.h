/* The ways in which the path tracer is run. */
#ifndef COPPICE_CLI_BENCH_PATHS_VARIANT_H
#define COPPICE_CLI_BENCH_PATHS_VARIANT_H

#include <stdbool.h>
#include <stdint.h>

/* The counts of materials: 1, 8, 64 and 256. */
#define MATERIAL_STEPS 4

/* As ray queries or as a ray pipeline, opaque or cut out, with each count of materials. */
#define PATH_VARIANTS (2 * 2 * MATERIAL_STEPS)

struct path_variant {
    bool ray_pipeline, cut_out;
    uint32_t step; /* below MATERIAL_STEPS */
};

static inline uint32_t material_count(uint32_t step)
{
    return (const uint32_t[MATERIAL_STEPS]){1, 8, 64, 256}[step];
}

static inline unsigned path_variant_index(struct path_variant variant)
{
    return (2u * variant.ray_pipeline + variant.cut_out) * MATERIAL_STEPS + variant.step;
}

#endif
