#include "cli/mesh/assimp_scene.h"

#include "cli/common/command.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

static void check_part(const struct aiMesh *part, const char *path)
{
    if (!part || (part->mNumVertices && !part->mVertices) || (part->mNumFaces && !part->mFaces))
        fail("%s: a mesh lacks its vertices or its faces", path);
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        const struct aiFace *face = &part->mFaces[i];
        if (!face->mIndices)
            fail("%s: face %u of a mesh has no corners", path, i);
        for (unsigned j = 0; face->mNumIndices >= 3 && j < face->mNumIndices; j++)
            if (face->mIndices[j] >= part->mNumVertices)
                fail("%s: vertex index %u is out of range: the mesh has %u vertices", path, face->mIndices[j],
                     part->mNumVertices);
    }
}

static void check_node(const struct aiScene *scene, const struct aiNode *node, const char *path)
{
    if (!node)
        fail("%s: Assimp lost a node of the scene, and its triangles with it", path);
    if ((node->mNumMeshes && !node->mMeshes) || (node->mNumChildren && !node->mChildren))
        fail("%s: a node lacks its meshes or its children", path);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] >= scene->mNumMeshes)
            fail("%s: mesh index %u is out of range: the file has %u meshes", path, node->mMeshes[i],
                 scene->mNumMeshes);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        check_node(scene, node->mChildren[i], path);
}

void assimp_scene_check(const struct aiScene *scene, const char *path)
{
    if (!scene->mNumMeshes)
        fail("%s: the file holds no triangles", path);
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        check_part(scene->mMeshes ? scene->mMeshes[i] : NULL, path);
    check_node(scene, scene->mRootNode, path);
}

static void add_node(struct mesh *mesh, const struct aiScene *scene, const struct aiNode *node,
                     struct aiMatrix4x4 to_world)
{
    aiMultiplyMatrix4(&to_world, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *part = scene->mMeshes[node->mMeshes[i]];
        uint32_t base = mesh->vertex_count;
        for (unsigned j = 0; j < part->mNumVertices; j++) {
            struct aiVector3D position = part->mVertices[j];
            aiTransformVecByMatrix4(&position, &to_world);
            mesh_add_vertex(mesh, (vec3){position.x, position.y, position.z});
        }
        for (unsigned j = 0; j < part->mNumFaces; j++) {
            const unsigned *corners = part->mFaces[j].mIndices;
            if (part->mFaces[j].mNumIndices == 3)
                mesh_add_triangle(mesh, base + corners[0], base + corners[1], base + corners[2]);
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        add_node(mesh, scene, node->mChildren[i], to_world);
}

struct mesh assimp_scene_to_mesh(const struct aiScene *scene)
{
    struct mesh mesh = {0};
    struct aiMatrix4x4 identity;
    aiIdentityMatrix4(&identity);
    add_node(&mesh, scene, scene->mRootNode, identity);
    return mesh;
}
