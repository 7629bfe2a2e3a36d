/* Procedural meshes for the built-in scenes. Each stands on the origin, and is measured in metres. */
#ifndef COPPICE_CLI_MESH_VEGETATION_H
#define COPPICE_CLI_MESH_VEGETATION_H

#include "cli/mesh/mesh.h"

struct plant {
    struct mesh stems, leaves;
};

/* A bush of several stems. */
struct plant generate_hazel(uint64_t *random);
struct plant generate_birch(uint64_t *random);

/* A patch about a metre across, with flowers in the place of leaves. */
struct plant generate_bluebells(uint64_t *random);

struct mesh generate_grass(uint64_t *random);

#endif
