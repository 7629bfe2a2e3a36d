/* The variables through which the Vulkan loader finds the layer, and the layer its settings. */
#ifndef COPPICE_CLI_ENVIRONMENT_H
#define COPPICE_CLI_ENVIRONMENT_H

#include <limits.h>
#include <stdbool.h>

#define LAYER_NAME "VK_LAYER_COPPICE_ray_tracing"
#define LAYER_SETTING(name) "VK_COPPICE_RAY_TRACING_" name

void environment_set(const char *name, const char *value);

/* Adds to the end of a list that colons separate. */
void environment_append(const char *name, const char *item);

/* The whole path of a folder that is given relative to the command's own. False if there is no such folder.
 */
bool environment_own_folder(const char *relative, char folder[PATH_MAX]);

/* Shows the loader the layer that belongs to this command, after any folders that the user named. */
void environment_find_layer(void);

/* Takes the layer out of the variables that enable layers. They go on enabling the others. */
void environment_drop_layer(void);

#endif
