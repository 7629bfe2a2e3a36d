/* Plants grown from random numbers. Each stands on the origin, and is measured in metres. */
#ifndef COPPICE_CLI_MESH_PLANTS_H
#define COPPICE_CLI_MESH_PLANTS_H

#include "cli/mesh/mesh.h"

struct plant {
    struct mesh stems, leaves;
};

/* A coppiced stool: many poles from one root. */
struct plant plant_hazel(uint64_t *random);
struct plant plant_birch(uint64_t *random);

/* A patch about a metre across, with flowers in the place of leaves. */
struct plant plant_bluebells(uint64_t *random);

struct mesh plant_grass(uint64_t *random);

#endif
