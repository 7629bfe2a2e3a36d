/* Reads a mesh file through Assimp. */
#ifndef COPPICE_CLI_MESH_LOAD_H
#define COPPICE_CLI_MESH_LOAD_H

#include "cli/mesh/mesh.h"

/* Every triangle of the file, in world space and in the file's order. There is at least one. */
struct mesh mesh_load(const char *path);

#endif
