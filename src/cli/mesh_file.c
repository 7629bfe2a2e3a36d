/* Reads a mesh through Assimp. */
#include "cli/mesh.h"

#include "cli/command.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

#define IMPORT_STEPS (aiProcess_ValidateDataStructure | aiProcess_Triangulate)

/* From memory, so as to pass over a byte-order mark, for which Assimp would drop the first line. */
static const struct aiScene *import_obj(const char *path, FILE *file)
{
    char *text = NULL;
    size_t room = 0;
    ssize_t size = getdelim(&text, &room, '\0', file);
    if (size < 0 || size > INT_MAX)
        fail("%s: %s", path, strerror(size < 0 ? errno : EFBIG));
    if (fgetc(file) != EOF)
        fail("%s: the file is not UTF-8 text", path);
    if (starts_with(text, "\xef\xbb\xbf"))
        memset(text, '\n', 3);

    /* Assimp gives each corner a vertex of its own; joining by position shares them again. */
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    aiSetImportPropertyInteger(properties, AI_CONFIG_PP_RVC_FLAGS,
                               aiComponent_NORMALS | aiComponent_TEXCOORDS | aiComponent_COLORS);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        text, (unsigned)size, IMPORT_STEPS | aiProcess_RemoveComponent | aiProcess_JoinIdenticalVertices,
        "obj", properties);
    aiReleasePropertyStore(properties);
    free(text);
    return scene;
}

static const struct aiScene *import(const char *path)
{
    /* Assimp's own messages don't tell these causes apart. */
    FILE *file = fopen(path, "rb");
    if (!file)
        fail("%s: %s", path, strerror(errno));
    int first = fgetc(file);
    if (first == EOF)
        fail("%s: %s", path, ferror(file) ? strerror(errno) : "the file is empty");
    ungetc(first, file);

    const char *extension = strrchr(path, '.');
    bool is_obj = extension && strcasecmp(extension, ".obj") == 0;
    if (!is_obj && is_cut_ply(file))
        fail("%s: the file is cut short", path);
    const struct aiScene *scene = is_obj ? import_obj(path, file) : aiImportFile(path, IMPORT_STEPS);
    fclose(file);
    if (!scene) {
        const char *cause = aiGetErrorString();
        fail("%s: %.*s", path, (int)strcspn(cause, "\r\n"), cause);
    }
    return scene;
}

struct mesh mesh_load(const char *path)
{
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
