#include "layer/core/settings.h"

#include "layer/core/chain.h"
#include "layer/core/names.h"
#include "layer/core/newer_vulkan.h"
#include "layer/core/settings_file.h"
#include "os/environment.h"

#include <inttypes.h>
#include <stdlib.h>

#define FILE_PREFIX "coppice_ray_tracing."
#define ENVIRONMENT_PREFIX "VK_COPPICE_RAY_TRACING_"

typedef struct Reader {
    Settings *settings;
    void (*report_error)(void *user, const char *line);
    void *user;
} Reader;

/* Not tolower: in the application's locale, I may not be the capital of i. */
static char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool equals_ignoring_case(const char *text, const char *lower_case)
{
    while (*text && ascii_lower(*text) == *lower_case)
        text++, lower_case++;
    return !*text && !*lower_case;
}

/* Each parser returns NULL, or else what the value should have been. */
static const char *parse_bool(bool *setting, const char *value)
{
    if (equals_ignoring_case(value, "true") || strcmp(value, "1") == 0)
        *setting = true;
    else if (equals_ignoring_case(value, "false") || strcmp(value, "0") == 0)
        *setting = false;
    else
        return "true, false, 1 or 0";
    return NULL;
}

static const char *parse_force(Settings *settings, const char *value)
{
    return parse_bool(&settings->force, value);
}

static const char *parse_profile(Settings *settings, const char *value)
{
    return parse_bool(&settings->profile, value);
}

static const char *parse_pipeline_cache(Settings *settings, const char *value)
{
    return parse_bool(&settings->pipeline_cache, value);
}

/* Returns `count` if `value` is none of the names. */
static size_t find_name(const char *const *names, size_t count, const char *value)
{
    size_t i = 0;
    while (i < count && !equals_ignoring_case(value, names[i]))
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

static const char *parse_choice(Choice *choice, const char *value)
{
    static const char *const names[] = {
        [CHOICE_AUTOMATIC] = "automatic", [CHOICE_ON] = "on", [CHOICE_OFF] = "off"};
    const size_t found = find_name(names, COUNT_OF(names), value);
    if (found == COUNT_OF(names))
        return "automatic, on or off";
    *choice = (Choice)found;
    return NULL;
}

static const char *parse_work_stealing(Settings *settings, const char *value)
{
    return parse_choice(&settings->work_stealing, value);
}

static const char *parse_shared_stack(Settings *settings, const char *value)
{
    return parse_choice(&settings->shared_stack, value);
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

static const char *parse_path(char setting[OS_PATH_MAX], const char *value)
{
    if (strlen(value) >= OS_PATH_MAX)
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
} parsers[] = {
    {"force", parse_force},
    {"log_level", parse_log_level},
    {"builder", parse_builder},
    {"shader_dump", parse_shader_dump},
    {"capture", parse_capture},
    {"capture_limit", parse_capture_limit},
    {"profile", parse_profile},
    {"pipeline_cache", parse_pipeline_cache},
    {"work_stealing", parse_work_stealing},
    {"shared_stack", parse_shared_stack},
};

_Static_assert(COUNT_OF(parsers) < 32, "read_line has a bit for each setting");

/* Returns the number of parsers if `key` is no setting. */
static size_t find_parser(const char *key)
{
    size_t i = 0;
    while (i < COUNT_OF(parsers) && strcmp(key, parsers[i].key) != 0)
        i++;
    return i;
}

/* False after an error. `value` is NULL where it is of a type that no setting has. */
static bool apply(const Reader *reader, const char *origin, const char *key, const char *value)
{
    char line[640];
    const size_t found = find_parser(key);
    if (found < COUNT_OF(parsers)) {
        const char *expected =
            value ? parsers[found].parse(reader->settings, value) : "one string, boolean or integer";
        if (expected) {
            snprintf(line, sizeof line, "%.200s: %s cannot be \"%.100s\": use %s", origin, key,
                     value ? value : "of this type", expected);
            reader->report_error(reader->user, line);
        }
        return !expected;
    }
    int length = snprintf(line, sizeof line, "%.200s: there is no setting \"%.100s\": use", origin, key);
    for (size_t i = 0; i < COUNT_OF(parsers); i++)
        length +=
            snprintf(line + length, sizeof line - (size_t)length, "%s %s", i ? "," : "", parsers[i].key);
    reader->report_error(reader->user, line);
    return false;
}

enum {
    NUMBER_SIZE = 24
};

static const char *value_as_text(const VkLayerSettingEXT *setting, char number[NUMBER_SIZE])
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
                      value_as_text(setting, (char[NUMBER_SIZE]){0}));
        }
    }
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A backslash also ends a folder, for a Windows program's path. */
static bool has_file_name(const char *path, const char *name, size_t length)
{
    for (const char *letter = path; *letter; letter++)
        if (*letter == '/' || *letter == '\\')
            path = letter + 1;
    size_t same = 0;
    while (same < length && ascii_lower(path[same]) == ascii_lower(name[same]))
        same++;
    return same == length && !path[same];
}

static bool is_this_executable(const char *name, size_t length)
{
    char path[OS_PATH_MAX];
    return has_file_name(os_invocation_name(), name, length) ||
           (os_executable_path(path) == 0 && has_file_name(path, name, length));
}

/* `key` is KEY or EXECUTABLE.KEY. `overridden` has a bit for each setting that a line for this executable has
 * given. A line that does not apply is still checked. */
static void read_line(const Reader *reader, const char *path, const char *key, const char *value,
                      uint32_t *overridden)
{
    const char *dot = strrchr(key, '.');
    const size_t name_length = dot ? (size_t)(dot - key) : 0;
    const char *bare_key = name_length ? dot + 1 : key;
    const uint32_t bit = 1u << find_parser(bare_key);
    const bool applies = name_length ? is_this_executable(key, name_length) : !(*overridden & bit);

    Settings unused;
    const Reader checker = {&unused, reader->report_error, reader->user};
    if (apply(applies ? reader : &checker, path, bare_key, value) && applies && name_length)
        *overridden |= bit;
}

static void read_file(const Reader *reader)
{
    SettingsFile file;
    if (!settings_file_open(&file))
        return;
    uint32_t overridden = 0;
    for (const char *key, *value; settings_file_next(&file, &key, &value);)
        if (starts_with(key, FILE_PREFIX))
            read_line(reader, file.path, key + strlen(FILE_PREFIX), value, &overridden);
    if (file.is_binary) {
        char line[256];
        snprintf(line, sizeof line, "%.200s: the file is not UTF-8 text", file.path);
        reader->report_error(reader->user, line);
    }
    settings_file_close(&file);
}

/* All the variables with our prefix, so that a misspelt one is noticed. An empty one counts as unset. */
static void read_variable(const void *reader, const char *entry)
{
    const char *equals = strchr(entry, '=');
    if (!starts_with(entry, ENVIRONMENT_PREFIX) || !equals || !equals[1])
        return;
    char variable[128], key[sizeof variable] = {0};
    snprintf(variable, sizeof variable, "%.*s", (int)(equals - entry), entry);
    const char *upper_case_key = variable + strlen(ENVIRONMENT_PREFIX);
    for (size_t i = 0; upper_case_key[i]; i++)
        key[i] = ascii_lower(upper_case_key[i]);
    apply(reader, variable, key, equals + 1);
}

void settings_read(Settings *settings, const void *chain, void (*report_error)(void *user, const char *line),
                   void *user)
{
    *settings = (Settings){.pipeline_cache = true, .log_level = COPPICE_LOG_WARNING, .capture_limit = 1024};
    const Reader reader = {settings, report_error, user};
    read_chain(&reader, chain);
    read_file(&reader);
    os_environment_visit(read_variable, &reader);
}
