/* Finds Coppice's files relative to the running program, in a build tree or under a prefix that may have
 * moved. */
#ifndef COPPICE_CLI_COMMON_LOCATIONS_H
#define COPPICE_CLI_COMMON_LOCATIONS_H

#include "os/file.h"

enum location {
    LOCATION_LAYER_MANIFEST,
    LOCATION_IMPLICIT_MANIFEST, /* which a build tree lacks */
    LOCATION_DATA,              /* what `run` adds to XDG_DATA_DIRS */
    LOCATION_PROGRAMS,          /* coppice-render and coppice-bench */
};

/* Finds the folder of that kind which holds `file`, and gives its absolute path. False if there is none. */
bool locate_folder(enum location location, const char *file, char folder[OS_PATH_MAX]);

bool folder_has(const char *folder, const char *file);

#endif
