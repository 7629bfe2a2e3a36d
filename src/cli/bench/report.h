/* Prints a benchmark's results, for people or for programs. */
#ifndef COPPICE_CLI_BENCH_REPORT_H
#define COPPICE_CLI_BENCH_REPORT_H

#include "cli/bench/measure.h"

struct report {
    const char *mesh_name;
    struct physical_device physical_device;
    struct settings settings;
    uint32_t triangle_count, vertex_count;
    double embree_cost; /* 0 where it was not measured */
    struct results results[PROVIDER_COUNT];
};

void report_table(const struct report *report);
void report_json(const struct report *report);

#endif
