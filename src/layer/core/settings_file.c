#include "layer/core/settings_file.h"

#include "os/environment.h"

#include <ctype.h>
#include <string.h>

#define FILE_NAME "vk_layer_settings.txt"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool try_open(SettingsFile *file, const char *folder, const char *rest)
{
    if (snprintf(file->path, OS_PATH_MAX, "%s%s", folder, rest) < OS_PATH_MAX)
        file->stream = os_file_open(file->path);
    return file->stream;
}

/* The places where Khronos's layers look, in their order. The first is the Vulkan Configurator's. */
bool settings_file_open(SettingsFile *file)
{
    file->stream = NULL;
    file->is_binary = false;
    char configured[OS_PATH_MAX];
    if (os_configurator_settings_file(configured) && try_open(file, configured, ""))
        return true;
    const char *named = os_environment_get("VK_LAYER_SETTINGS_PATH");
    if (named && try_open(file, named, os_path_type(named) == OS_PATH_FOLDER ? "/" FILE_NAME : ""))
        return true;
    return try_open(file, ".", "/" FILE_NAME);
}

/* A line ends at CR or LF, and what does not fit is dropped. Returns what ended it, even NUL or EOF. */
static int read_line(FILE *file, char *line, size_t capacity)
{
    size_t length = 0;
    int next;
    while ((next = fgetc(file)) != EOF && next != '\0' && next != '\r' && next != '\n')
        if (length + 1 < capacity)
            line[length++] = (char)next;
    line[length] = '\0';
    return next;
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

/* Strips a trailing comment, or else the quotes. Within quotes, # starts no comment. */
static char *bare_value(char *text)
{
    text = trim(text);
    char *quote = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    *(quote ? quote : text + strcspn(text, "#")) = '\0';
    return quote ? text + 1 : trim(text);
}

bool settings_file_next(SettingsFile *file, const char **key, const char **value)
{
    char *line = file->line;
    if (feof(file->stream) || ferror(file->stream))
        return false;
    file->is_binary = read_line(file->stream, line, sizeof file->line) == '\0';
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    char *rest = line + strcspn(line, "=");
    if (*rest)
        *rest++ = '\0';
    *key = trim(line);
    *value = bare_value(rest);
    return !file->is_binary;
}

void settings_file_close(SettingsFile *file)
{
    fclose(file->stream);
}
