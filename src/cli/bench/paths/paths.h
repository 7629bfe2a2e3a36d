/* The path tracer's rows: its frames and the creation of its pipelines, in each form that a device has. */
#ifndef COPPICE_CLI_BENCH_PATHS_PATHS_H
#define COPPICE_CLI_BENCH_PATHS_PATHS_H

#include "cli/bench/measure.h"
#include "cli/bench/paths/picture.h"

/* The first picture of each scene, with which the other forms and the other provider are compared. Starts
 * zeroed. */
struct path_references {
    struct path_reference {
        const char *provider, *form; /* null until it is drawn */
        struct pixel pixels[PICTURE_SAMPLES];
    } scenes[MATERIAL_STEPS][2]; /* opaque, and cut out */
};

/* Creates a device for each form. */
void measure_paths(const struct physical_device *physical_device, enum provider provider,
                   const struct workload *workload, struct path_references *references,
                   struct results *results);

#endif
