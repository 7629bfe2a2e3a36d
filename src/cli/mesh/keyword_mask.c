#include "cli/mesh/keyword_mask.h"

#include "cli/common/command.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

/* Each word has its second character replaced. */
static const char *const collada_words[] = {
    "library_animation",
    "library_cameras",
    "library_effects",
    "library_images",
    "library_lights",
    "library_materials",
    NULL,
};
static const char *const gltf_words[] = {
    "\"animations\"", "\"camera\"",    "\"cameras\"", "\"KHR_lights_punctual\"",
    "\"material\"",   "\"materials\"", "\"skin\"",    "\"skins\"",
    "\"targets\"",    "\"COLOR_",      "\"JOINTS_",   "\"NORMAL\"",
    "\"TANGENT\"",    "\"TEXCOORD_",   "\"WEIGHTS_",  NULL,
};
static const char *const opengex_words[] = {"CameraObject", "LightObject", "Material", "\"color\"", NULL};

static const char *const *words_for(const char *path)
{
    static const struct {
        const char *extension;
        const char *const *words;
    } formats[] = {
        {".dae", collada_words}, {".glb", gltf_words}, {".gltf", gltf_words}, {".ogex", opengex_words}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < LENGTH(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return formats[i].words;
    return NULL;
}

bool keyword_mask_is_needed(const char *path)
{
    return words_for(path);
}

/* Binary glTF has a header, then JSON, and then data that must stay as it is. */
static void narrow_to_text(char **start, char **end)
{
    struct {
        char magic[4];
        uint32_t version, file_size, text_size, text_type;
    } header;
    if ((size_t)(*end - *start) < sizeof(header) || memcmp(*start, "glTF", sizeof(header.magic)) != 0)
        return;
    memcpy(&header, *start, sizeof(header));
    *start += sizeof(header);
    if (header.text_size < (size_t)(*end - *start))
        *end = *start + header.text_size;
}

void keyword_mask_apply(const char *path, char *bytes, size_t size)
{
    const char *const *words = words_for(path);
    bool starts_word[UCHAR_MAX + 1] = {0};
    for (const char *const *word = words; word && *word; word++)
        starts_word[(unsigned char)**word] = true;

    char *next = bytes, *end = bytes + size;
    narrow_to_text(&next, &end);
    for (; words && next < end; next++)
        for (const char *const *word = words; starts_word[(unsigned char)*next] && *word; word++)
            if (strlen(*word) <= (size_t)(end - next) && memcmp(next, *word, strlen(*word)) == 0)
                next[1] = '_';
}
