/* The variables through which the Vulkan loader finds the layer, and the layer its settings. */
#ifndef COPPICE_CLI_ENVIRONMENT_H
#define COPPICE_CLI_ENVIRONMENT_H

#define LAYER_NAME "VK_LAYER_COPPICE_ray_tracing"
#define LAYER_SETTING(name) "VK_COPPICE_RAY_TRACING_" name

void environment_set(const char *name, const char *value);

/* Adds to the end of a list that colons separate. */
void environment_append(const char *name, const char *item);

/* Shows the loader the layer that belongs to this command, after any folders that the user named. */
void environment_find_layer(void);

#endif
