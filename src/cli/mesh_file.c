/* Reads a mesh through Assimp. */
#include "cli/mesh.h"

#include "cli/command.h"
#include "cli/mesh_io.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <ctype.h>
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

#define BLANKS " \t\r\n"

static bool is_word(const char *word, const char *expected)
{
    return word && strcmp(word, expected) == 0;
}

/* Whether the rest of a line lacks some of the `count` items of a list. */
static bool is_cut_list(const char *count)
{
    unsigned long due = strtoul(count, NULL, 10);
    while (due && strtok(NULL, BLANKS))
        due--;
    return due;
}

/* Assimp never returns from a PLY header that is cut short, and makes up the end of a text body. */
static bool is_cut_ply(FILE *file)
{
    char magic[6] = {0};
    if (fread(magic, 1, 5, file) < 3 || strncasecmp(magic, "ply", 3) != 0)
        return false;
    const int line_end = magic[3] == '\r' && magic[4] != '\n' ? '\r' : '\n';
    if (magic[3] == line_end)
        ungetc(magic[4], file);

    char *line = NULL;
    size_t room = 0;
    bool in_header = true, is_text = false, ends_in_list = false;
    unsigned long long lines_due = 0, properties = 0;
    while ((in_header || (is_text && lines_due)) && getdelim(&line, &room, line_end, file) != -1) {
        const char *first = strtok(line, BLANKS);
        if (!in_header) {
            if (first && !(lines_due == 1 && ends_in_list && is_cut_list(first)))
                lines_due--;
            continue;
        }
        const char *second = strtok(NULL, BLANKS), *third = strtok(NULL, BLANKS);
        if (is_word(first, "element") && third) {
            lines_due += strtoull(third, NULL, 10);
            properties = 0;
        }
        if (is_word(first, "property") && properties++ == 0)
            ends_in_list = is_word(second, "list");
        is_text |= is_word(first, "format") && is_word(second, "ascii");
        in_header = !is_word(first, "end_header");
    }
    free(line);
    return in_header || (is_text && lines_due);
}

/* Assimp drops a line that is indented and a number that starts with its point, and refuses a comment after a
 * face. */
static char *read_tidy_obj(const char *path, FILE *file, size_t *size)
{
    char *text;
    FILE *tidy = open_memstream(&text, size);
    if (!tidy)
        fail("out of memory");
    bool in_comment = false;
    for (int last = '\n', next; (next = getc_unlocked(file)) != EOF;) {
        if (next == '\0' && getc_unlocked(file) != EOF)
            fail("%s: the file is not UTF-8 text", path);
        in_comment = next == '#' || (in_comment && next != '\n' && next != '\r');
        if (in_comment || (isblank(next) && (last == '\n' || last == '\r')))
            continue;
        if (next == '.' && isblank(last))
            putc_unlocked('0', tidy);
        if (next == '\\')
            putc_unlocked(' ', tidy); /* for the next line's indentation, which goes */
        putc_unlocked(last = next, tidy);
    }
    if (ferror(file) || ferror(tidy) || fclose(tidy) != 0)
        fail("%s: %s", path, strerror(errno));
    if (*size > INT_MAX)
        fail("%s: %s", path, strerror(EFBIG));
    return text;
}

#define IMPORT_STEPS (aiProcess_ValidateDataStructure | aiProcess_Triangulate)

static const struct aiScene *import_obj(const char *path, FILE *file)
{
    size_t size;
    char *text = read_tidy_obj(path, file, &size);
    if (!text[strspn(text, BLANKS)])
        fail("%s: the file holds no triangles", path);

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
    FILE *file = mesh_io_open(path);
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
    struct aiFileIO io = mesh_io();
    const struct aiScene *scene = is_obj ? import_obj(path, file) : aiImportFileEx(path, IMPORT_STEPS, &io);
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
