#include "layer/settings.h"

#include "layer/chain.h"
#include "layer/dispatch.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define FILE_NAME "vk_layer_settings.txt"
#define FILE_PREFIX "coppice_ray_tracing."
#define ENVIRONMENT_PREFIX "VK_COPPICE_RAY_TRACING_"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

extern char **environ;

typedef struct Reader {
    Settings *settings;
    void (*complain)(void *user, const char *line);
    void *user;
} Reader;

/* Each parser returns NULL, or else what the value should have been. */
static const char *parse_switch(bool *setting, const char *value)
{
    if (strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0)
        *setting = true;
    else if (strcasecmp(value, "false") == 0 || strcmp(value, "0") == 0)
        *setting = false;
    else
        return "true, false, 1 or 0";
    return NULL;
}

static const char *parse_force(Settings *settings, const char *value)
{
    return parse_switch(&settings->force, value);
}

static const char *parse_profile(Settings *settings, const char *value)
{
    return parse_switch(&settings->profile, value);
}

static const char *parse_pipeline_cache(Settings *settings, const char *value)
{
    return parse_switch(&settings->pipeline_cache, value);
}

/* Returns `count` if `value` is none of the names. */
static size_t find_name(const char *const *names, size_t count, const char *value)
{
    size_t i = 0;
    while (i < count && strcasecmp(value, names[i]) != 0)
        i++;
    return i;
}

static const char *parse_builder(Settings *settings, const char *value)
{
    static const char *const names[] = {[COPPICE_BUILDER_AUTOMATIC] = "automatic",
                                        [COPPICE_BUILDER_HPLOC] = "hploc",
                                        [COPPICE_BUILDER_LINEAR] = "linear",
                                        [COPPICE_BUILDER_IMPLICIT] = "implicit"};
    const size_t found = find_name(names, COUNT_OF(names), value);
    if (found == COUNT_OF(names))
        return "automatic, hploc, linear or implicit";
    settings->builder = (CoppiceBuilder)found;
    return NULL;
}

static const char *parse_log_level(Settings *settings, const char *value)
{
    static const char *const names[] = {
        [COPPICE_LOG_ERROR] = "error", [COPPICE_LOG_WARNING] = "warning", [COPPICE_LOG_INFO] = "info"};
    const size_t found = find_name(names, COUNT_OF(names), value);
    if (found == COUNT_OF(names))
        return "error, warning or info";
    settings->log_level = (CoppiceLogLevel)found;
    return NULL;
}

static const char *parse_path(char setting[PATH_MAX], const char *value)
{
    if (strlen(value) >= PATH_MAX)
        return "a shorter path";
    memcpy(setting, value, strlen(value) + 1);
    return NULL;
}

static const char *parse_shader_dump(Settings *settings, const char *value)
{
    return parse_path(settings->shader_dump, value);
}

static const char *parse_capture(Settings *settings, const char *value)
{
    return parse_path(settings->capture, value);
}

static const char *parse_capture_limit(Settings *settings, const char *value)
{
    char *end;
    const long long mebibytes = strtoll(value, &end, 10);
    if (*end || mebibytes < 1 || mebibytes > 1 << 20)
        return "a whole number of MiB from 1 to 1048576";
    settings->capture_limit = (uint32_t)mebibytes;
    return NULL;
}

static const struct {
    const char *key;
    const char *(*parse)(Settings *settings, const char *value);
} known[] = {
    {"force", parse_force},     {"log_level", parse_log_level},
    {"builder", parse_builder}, {"shader_dump", parse_shader_dump},
    {"capture", parse_capture}, {"capture_limit", parse_capture_limit},
    {"profile", parse_profile}, {"pipeline_cache", parse_pipeline_cache},
};

/* `value` is NULL where it is of a type that no setting has. */
static void apply(const Reader *reader, const char *origin, const char *key, const char *value)
{
    char line[640];
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strcmp(key, known[i].key) != 0)
            continue;
        const char *expected =
            value ? known[i].parse(reader->settings, value) : "one string, boolean or integer";
        if (expected) {
            snprintf(line, sizeof line, "%.200s: %s cannot be \"%.100s\": use %s", origin, key,
                     value ? value : "of this type", expected);
            reader->complain(reader->user, line);
        }
        return;
    }
    int length = snprintf(line, sizeof line, "%.200s: there is no setting \"%.100s\": use", origin, key);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        length += snprintf(line + length, sizeof line - (size_t)length, "%s %s", i ? "," : "", known[i].key);
    reader->complain(reader->user, line);
}

enum {
    NUMBER_SIZE = 24
};

static const char *text_of(const VkLayerSettingEXT *setting, char number[NUMBER_SIZE])
{
    if (setting->valueCount != 1)
        return NULL;
    const void *value = setting->pValues;
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return *(const char *const *)value;
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        return *(const VkBool32 *)value ? "true" : "false";
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
        snprintf(number, NUMBER_SIZE, "%" PRId32, *(const int32_t *)value);
        return number;
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        snprintf(number, NUMBER_SIZE, "%" PRIu32, *(const uint32_t *)value);
        return number;
    default:
        return NULL;
    }
}

static void read_chain(const Reader *reader, const void *chain)
{
    const VkLayerSettingsCreateInfoEXT *info;
    for (; (info = chain_find(chain, VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT));
         chain = info->pNext) {
        for (uint32_t i = 0; i < info->settingCount; i++) {
            const VkLayerSettingEXT *setting = &info->pSettings[i];
            if (strcmp(setting->pLayerName, LAYER_NAME) == 0)
                apply(reader, "VK_EXT_layer_settings", setting->pSettingName,
                      text_of(setting, (char[NUMBER_SIZE]){0}));
        }
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

static FILE *open_in(char path[PATH_MAX], const char *folder, const char *rest)
{
    return folder && *folder && snprintf(path, PATH_MAX, "%s%s", folder, rest) < PATH_MAX ? fopen(path, "re")
                                                                                          : NULL;
}

/* The places where Khronos's layers look, in their order. The first is the Vulkan Configurator's. */
static FILE *open_file(char path[PATH_MAX])
{
    const char *data = getenv("XDG_DATA_HOME");
    FILE *file = data && *data ? open_in(path, data, "/vulkan/settings.d/" FILE_NAME)
                               : open_in(path, getenv("HOME"), "/.local/share/vulkan/settings.d/" FILE_NAME);
    const char *named = getenv("VK_LAYER_SETTINGS_PATH");
    struct stat status;
    if (!file && named && stat(named, &status) == 0)
        file = open_in(path, named, S_ISDIR(status.st_mode) ? "/" FILE_NAME : "");
    return file ? file : open_in(path, ".", "/" FILE_NAME);
}

/* A line ends at CR or LF, and what does not fit is dropped. Returns what ended it, which may be NUL or EOF.
 */
static int read_line(FILE *file, char *line, size_t room)
{
    size_t length = 0;
    int next;
    while ((next = fgetc(file)) != EOF && next != '\0' && next != '\r' && next != '\n')
        if (length + 1 < room)
            line[length++] = (char)next;
    line[length] = '\0';
    return next;
}

/* Without its comment, or without its quotes, within which # starts none. */
static char *value_in(char *text)
{
    text = trim(text);
    char *quote = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    *(quote ? quote : text + strcspn(text, "#")) = '\0';
    return quote ? text + 1 : trim(text);
}

static void read_file(const Reader *reader)
{
    char path[PATH_MAX];
    FILE *file = open_file(path);
    if (!file)
        return;
    char line[PATH_MAX + 64];
    for (int end = 0; end != EOF;) {
        end = read_line(file, line, sizeof line);
        if (end == '\0') {
            snprintf(line, sizeof line, "%.200s: the file is not UTF-8 text", path);
            reader->complain(reader->user, line);
            break;
        }
        char *value = line + strcspn(line, "=");
        if (*value)
            *value++ = '\0';
        const char *key = trim(line + (starts_with(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
        if (starts_with(key, FILE_PREFIX))
            apply(reader, path, key + strlen(FILE_PREFIX), value_in(value));
    }
    fclose(file);
}

/* All the variables with our prefix, so that a misspelt one is noticed. An empty one counts as unset. */
static void read_environment(const Reader *reader)
{
    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!starts_with(*entry, ENVIRONMENT_PREFIX) || !equals || !equals[1])
            continue;
        char variable[128], key[sizeof variable] = {0};
        snprintf(variable, sizeof variable, "%.*s", (int)(equals - *entry), *entry);
        /* Not by tolower, for the application's locale may be one where I is not the capital of i. */
        const char *capitals = variable + strlen(ENVIRONMENT_PREFIX);
        for (size_t i = 0; capitals[i]; i++)
            key[i] = (char)(capitals[i] >= 'A' && capitals[i] <= 'Z' ? capitals[i] - 'A' + 'a' : capitals[i]);
        apply(reader, variable, key, equals + 1);
    }
}

void settings_read(Settings *settings, const void *chain, void (*complain)(void *user, const char *line),
                   void *user)
{
    *settings = (Settings){.pipeline_cache = true, .log_level = COPPICE_LOG_WARNING, .capture_limit = 1024};
    const Reader reader = {settings, complain, user};
    read_chain(&reader, chain);
    read_file(&reader);
    read_environment(&reader);
}
