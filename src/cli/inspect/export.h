/* A structure's primitives as a Wavefront OBJ file. */
#ifndef COPPICE_CLI_INSPECT_EXPORT_H
#define COPPICE_CLI_INSPECT_EXPORT_H

#include "cli/inspect/serialized.h"

#include <stdio.h>

/* In their original order, with a group for each geometry. An AABB or an instance becomes a cuboid. What is
 * inactive or not finite is left out. */
void export_obj(const struct serialized *structure, FILE *file);

#endif
