/* The layer's settings: see docs/settings.md. */
#ifndef COPPICE_LAYER_CORE_SETTINGS_H
#define COPPICE_LAYER_CORE_SETTINGS_H

#include "coppice/coppice.h"
#include "os/file.h"

typedef enum Choice {
    CHOICE_AUTOMATIC,
    CHOICE_ON,
    CHOICE_OFF,
} Choice;

static inline bool is_chosen(Choice choice, bool automatic)
{
    return choice == CHOICE_AUTOMATIC ? automatic : choice == CHOICE_ON;
}

typedef struct Settings {
    bool force;
    bool profile;
    bool pipeline_cache;
    CoppiceBuilder builder;
    Choice work_stealing, shared_stack;
    CoppiceLogLevel log_level;
    uint32_t capture_limit;                              /* in MiB */
    char shader_dump[OS_PATH_MAX], capture[OS_PATH_MAX]; /* each a folder, or empty */
} Settings;

/* The environment wins over vk_layer_settings.txt, and that over VK_EXT_layer_settings in `chain`. An invalid
 * entry goes to `report_error`, and leaves its setting as it was. */
void settings_read(Settings *settings, const void *chain, void (*report_error)(void *user, const char *line),
                   void *user);

#endif
