/* Finds vk_layer_settings.txt, and reads its lines of "key = value". */
#ifndef COPPICE_LAYER_CORE_SETTINGS_FILE_H
#define COPPICE_LAYER_CORE_SETTINGS_FILE_H

#include "os/file.h"

typedef struct SettingsFile {
    FILE *stream;
    char path[OS_PATH_MAX];
    char line[OS_PATH_MAX + 64]; /* a key, and a path as its value */
    bool is_binary;              /* reading has stopped at a NUL, as it does in UTF-16 */
} SettingsFile;

/* False if there is no such file. */
bool settings_file_open(SettingsFile *file);
/* False at the end. The key and the value may be empty, and last until the next call. */
bool settings_file_next(SettingsFile *file, const char **key, const char **value);
void settings_file_close(SettingsFile *file);

#endif
