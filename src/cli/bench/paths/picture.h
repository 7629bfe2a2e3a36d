/* Compares sampled pixels of two path-traced pictures. */
#ifndef COPPICE_CLI_BENCH_PATHS_PICTURE_H
#define COPPICE_CLI_BENCH_PATHS_PICTURE_H

#include <stdbool.h>
#include <stdint.h>

#define PICTURE_SAMPLES 4096

struct pixel {
    float colour[3];
    float hits; /* the surfaces on its path */
};

struct picture_difference {
    uint32_t hit;       /* pixels whose path hit the mesh in either picture */
    uint32_t differing; /* a NaN differs from everything */
    bool wrong;         /* more differ than rounding explains */
};

struct picture_difference picture_compare(const struct pixel first[PICTURE_SAMPLES],
                                          const struct pixel second[PICTURE_SAMPLES]);

#endif
