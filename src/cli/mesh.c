#include "cli/mesh.h"

#include "cli/command.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

uint32_t mesh_add_vertex(struct mesh *mesh, vec3 position)
{
    mesh->vertices = grow(mesh->vertices, mesh->vertex_count, &mesh->vertex_room, sizeof(vec3));
    mesh->vertices[mesh->vertex_count] = position;
    return mesh->vertex_count++;
}

void mesh_add_triangle(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->triangles =
        grow(mesh->triangles, mesh->triangle_count, &mesh->triangle_room, sizeof(struct triangle));
    mesh->triangles[mesh->triangle_count++] = (struct triangle){{a, b, c}};
}

void mesh_add_quad(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    mesh_add_triangle(mesh, a, b, c);
    mesh_add_triangle(mesh, a, c, d);
}

void mesh_append(struct mesh *mesh, const struct mesh *other, VkTransformMatrixKHR transform)
{
    uint32_t base = mesh->vertex_count;
    for (uint32_t i = 0; i < other->vertex_count; i++)
        mesh_add_vertex(mesh, transform_point(&transform, other->vertices[i]));
    for (uint32_t i = 0; i < other->triangle_count; i++) {
        const uint32_t *corners = other->triangles[i].corners;
        mesh_add_triangle(mesh, base + corners[0], base + corners[1], base + corners[2]);
    }
}

struct box mesh_bounds(const struct mesh *mesh, uint32_t first, uint32_t count)
{
    struct box bounds = EMPTY_BOX;
    for (uint32_t i = first; i < first + count; i++)
        for (int corner = 0; corner < 3; corner++)
            box_grow(&bounds, mesh_corner(mesh, i, corner));
    return bounds;
}

void mesh_destroy(struct mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->triangles);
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

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Assimp never returns from a PLY header that is cut short, and repeats the last line of a text body. */
static bool is_cut_ply(FILE *file)
{
    char magic[4] = {0};
    if (fread(magic, 1, 3, file) != 3 || strncasecmp(magic, "ply", 3) != 0)
        return false;

    char *line = NULL;
    size_t room = 0;
    bool in_header = true, is_text = false;
    unsigned long long lines_due = 0;
    while ((in_header || (is_text && lines_due)) && getline(&line, &room, file) != -1) {
        if (!in_header) {
            lines_due--;
            continue;
        }
        const char *words = line + strspn(line, " \t");
        if (starts_with(words, "element ")) {
            const char *name = words + strlen("element ");
            lines_due += strtoull(name + strcspn(name, " \t"), NULL, 10);
        }
        is_text |= starts_with(words, "format ascii");
        in_header = !starts_with(words, "end_header");
    }
    free(line);
    return in_header || (is_text && lines_due);
}

/* Assimp's own messages don't tell these causes apart. */
static void require_readable(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail("%s: %s", path, strerror(errno));
    if (fgetc(file) == EOF)
        fail("%s: %s", path, ferror(file) ? strerror(errno) : "the file is empty");
    rewind(file);
    if (is_cut_ply(file))
        fail("%s: the file is cut short", path);
    fclose(file);
}

static const struct aiScene *import(const char *path)
{
    unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate;

    /* The OBJ reader gives each corner a vertex of its own; joining by position shares them again. */
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".obj") == 0)
        steps |= aiProcess_RemoveComponent | aiProcess_JoinIdenticalVertices;

    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_PP_RVC_FLAGS,
                               aiComponent_NORMALS | aiComponent_TEXCOORDS | aiComponent_COLORS);
    const struct aiScene *scene = aiImportFileExWithProperties(path, steps, NULL, properties);
    aiReleasePropertyStore(properties);
    if (!scene) {
        const char *cause = aiGetErrorString();
        fail("%s: %.*s", path, (int)strcspn(cause, "\r\n"), cause);
    }
    return scene;
}

struct mesh mesh_load(const char *path)
{
    require_readable(path);
    const struct aiScene *scene = import(path);
    struct mesh mesh = {0};
    struct aiMatrix4x4 identity;
    aiIdentityMatrix4(&identity);
    add_node(&mesh, scene, scene->mRootNode, identity);
    aiReleaseImport(scene);

    if (mesh.triangle_count == 0)
        fail("%s: the file holds no triangles", path);
    if (!isnormal(length(box_size(mesh_bounds(&mesh, 0, mesh.triangle_count)))))
        fail("%s: the mesh has no extent, or an infinite one", path);
    return mesh;
}
