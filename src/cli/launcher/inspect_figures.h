/* What `coppice inspect` says of one BLAS or TLAS. */
#ifndef COPPICE_CLI_LAUNCHER_INSPECT_FIGURES_H
#define COPPICE_CLI_LAUNCHER_INSPECT_FIGURES_H

#include "cli/common/json.h"
#include "cli/inspect/serialized.h"

/* In the plural. */
const char *geometry_type_name(uint32_t geometry_type);

void print_structure(const struct serialized *structure);
json_t *structure_to_json(const struct serialized *structure);

#endif
