/* The layer's settings: see docs/settings.md. */
#ifndef COPPICE_LAYER_SETTINGS_H
#define COPPICE_LAYER_SETTINGS_H

#include <coppice/coppice.h>
#include <limits.h>

typedef struct Settings {
    bool force;
    bool profile;
    bool pipeline_cache;
    CoppiceBuilder builder;
    CoppiceLogLevel log_level;
    uint32_t capture_limit;                        /* in MiB */
    char shader_dump[PATH_MAX], capture[PATH_MAX]; /* each a folder, or empty */
} Settings;

/* The environment wins over vk_layer_settings.txt, and that over VK_EXT_layer_settings in `chain`. Each
 * fault is told to `complain`, and leaves its setting as it was. */
void settings_read(Settings *settings, const void *chain, void (*complain)(void *user, const char *line),
                   void *user);

#endif
