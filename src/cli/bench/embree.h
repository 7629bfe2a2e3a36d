/* Embree, as the reference for BVH quality. */
#ifndef COPPICE_CLI_BENCH_EMBREE_H
#define COPPICE_CLI_BENCH_EMBREE_H

#include "cli/mesh/mesh.h"

/* The SAH cost of Embree's high-quality build, made and measured on the terms of our own trees. It is 0 where
 * the command was built without Embree. */
#ifdef HAVE_EMBREE
double embree_sah_cost(const struct mesh *mesh);
#else
#define embree_sah_cost(mesh) 0.0
#endif

#endif
