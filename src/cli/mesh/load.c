#include "cli/mesh/load.h"

#include "cli/common/command.h"
#include "cli/mesh/assimp_io.h"
#include "cli/mesh/assimp_scene.h"
#include "os/file.h"
#include "os/process/crash_guard.h"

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
    size_t capacity = 0;
    bool in_header = true, is_text = false, ends_in_list = false;
    unsigned long long lines_due = 0, properties = 0;
    while ((in_header || (is_text && lines_due)) && getdelim(&line, &capacity, line_end, file) != -1) {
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

/* Whether the OBJ statement that starts with `first` is a texture coordinate, a normal, a line or a point. */
static bool is_ignored_statement(int first, FILE *file)
{
    int second = ungetc(getc_unlocked(file), file);
    return first == 'v' ? second == 't' || second == 'n' : (first == 'l' || first == 'p') && isblank(second);
}

/* Assimp drops a line that is indented and a number that starts with its point, and refuses a comment after a
 * face. It also refuses some forms of what we ignore, so that goes too. */
static char *read_tidy_obj(const char *path, FILE *file, size_t *size)
{
    char *text;
    FILE *tidy = open_memstream(&text, size);
    if (!tidy)
        fail("out of memory");
    bool in_comment = false, in_attributes = false, ignored = false, continued = false;
    for (int last = '\n', keyword = 0, next; (next = getc_unlocked(file)) != EOF;) {
        if (next == '\0' && getc_unlocked(file) != EOF)
            fail("%s: the file is not UTF-8 text", path);
        const bool ends_line = next == '\n' || next == '\r';
        in_comment = next == '#' || (in_comment && !ends_line);
        if (in_comment || (isblank(next) && (last == '\n' || last == '\r')))
            continue;

        if (ends_line && !continued) {
            keyword = 0;
            ignored = false;
        } else if (!keyword) {
            keyword = next;
            ignored = is_ignored_statement(next, file);
        }
        continued = next == '\\' || (continued && next == '\r');
        in_attributes = keyword == 'f' && (next == '/' || (in_attributes && !isspace(next) && next != '\\'));
        if (ignored || in_attributes)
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

/* Importers that can pass over what we ignore are told to, so that no fault in it stops them. */
static struct aiPropertyStore *create_properties(void)
{
    static const char *const unwanted[] = {
        AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, AI_CONFIG_IMPORT_FBX_READ_CAMERAS,
        AI_CONFIG_IMPORT_FBX_READ_LIGHTS,     AI_CONFIG_IMPORT_FBX_READ_MATERIALS,
        AI_CONFIG_IMPORT_FBX_READ_TEXTURES,   AI_CONFIG_IMPORT_FBX_READ_WEIGHTS,
        AI_CONFIG_IMPORT_MD3_LOAD_SHADERS,    AI_CONFIG_IMPORT_MDL_HL1_READ_ANIMATIONS,
    };
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    for (size_t i = 0; i < LENGTH(unwanted); i++)
        aiSetImportPropertyInteger(properties, unwanted[i], false);
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD, true);
    aiSetImportPropertyInteger(properties, AI_CONFIG_PP_RVC_FLAGS, aiComponent_COLORS);
    return properties;
}

static const struct aiScene *import_obj(const char *path, FILE *file,
                                        const struct aiPropertyStore *properties)
{
    size_t size;
    char *text = read_tidy_obj(path, file, &size);
    if (!text[strspn(text, BLANKS)])
        fail("%s: the file holds no triangles", path);
    const struct aiScene *scene =
        aiImportFileFromMemoryWithProperties(text, (unsigned)size, 0, "obj", properties);
    free(text);
    return scene;
}

static const struct aiScene *require_scene(const struct aiScene *scene, const char *path)
{
    if (!scene) {
        const char *cause = *aiGetErrorString() ? aiGetErrorString() : "the mesh is damaged";
        fail("%s: %.*s", path, (int)strcspn(cause, "\r\n"), cause);
    }
    return scene;
}

static const struct aiScene *import(const char *path)
{
    /* Assimp's own messages don't tell these causes apart. */
    FILE *file = assimp_io_open(path);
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
    struct aiFileIO io = assimp_io();
    struct aiPropertyStore *properties = create_properties();
    const struct aiScene *scene =
        is_obj ? import_obj(path, file, properties) : aiImportFileExWithProperties(path, 0, &io, properties);
    aiReleasePropertyStore(properties);
    fclose(file);
    assimp_scene_check(require_scene(scene, path), path);

    /* Assimp gives each corner of an OBJ face a vertex of its own; joining by position shares them again. */
    unsigned joining = is_obj ? aiProcess_RemoveComponent | aiProcess_JoinIdenticalVertices : 0;
    return require_scene(aiApplyPostProcessing(scene, aiProcess_Triangulate | joining), path);
}

struct mesh mesh_load(const char *path)
{
    /* Assimp's importers crash on some damaged files. Nodes that contain themselves overflow the stack. */
    char message[OS_PATH_MAX + 128];
    snprintf(message, sizeof(message), "coppice: %s: Assimp crashed on the file, which may be damaged\n",
             path);
    os_crash_guard_begin(message, STATUS_FAILURE);
    const struct aiScene *scene = import(path);
    struct mesh mesh = assimp_scene_to_mesh(scene);
    aiReleaseImport(scene);
    os_crash_guard_end();

    if (mesh.triangle_count == 0)
        fail("%s: the file holds no triangles", path);
    if (!isnormal(length(aabb_size(mesh_bounds(&mesh, 0, mesh.triangle_count)))))
        fail("%s: the mesh has no extent, or an infinite one", path);
    return mesh;
}
