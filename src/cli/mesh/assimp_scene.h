/* From a scene that Assimp has imported to its triangles. */
#ifndef COPPICE_CLI_MESH_ASSIMP_SCENE_H
#define COPPICE_CLI_MESH_ASSIMP_SCENE_H

#include "cli/mesh/mesh.h"

struct aiScene;

/* Fails unless the polygons are safe to triangulate and to read. It stands in for Assimp's validation, which
 * also refuses a file for its lights, cameras, materials, animations or empty meshes. */
void assimp_scene_check(const struct aiScene *scene, const char *path);

/* Of a scene that has been checked, and then triangulated. */
struct mesh assimp_scene_to_mesh(const struct aiScene *scene);

#endif
