/* What `coppice inspect` says of many files: a row for each, and the totals for each type of geometry. */
#ifndef COPPICE_CLI_LAUNCHER_INSPECT_SUMMARY_H
#define COPPICE_CLI_LAUNCHER_INSPECT_SUMMARY_H

#include "cli/launcher/inspect_figures.h"

struct totals {
    uint64_t structures, geometries, primitives, active_primitives, references, nodes, leaves, bytes;
    uint32_t max_depth;
    double max_sah_cost;
};

struct summary {
    json_t *files; /* NULL for a table, whose rows are printed as they come */
    struct totals by_type[COPPICE_INSTANCES + 1];
    uint32_t valid, refused;
};

struct summary summary_begin(bool json);
void summary_add(struct summary *summary, const char *path, const struct serialized *structure);
/* Names it on standard error too. */
void summary_add_refusal(struct summary *summary, const char *path, const char *cause);
/* Prints what is left to print. */
void summary_end(struct summary *summary);

#endif
