/* The variables through which the Vulkan loader finds the layer, and the layer its settings. */
#ifndef COPPICE_CLI_COMMON_ENVIRONMENT_H
#define COPPICE_CLI_COMMON_ENVIRONMENT_H

#include <stdbool.h>

#define LAYER_NAME "VK_LAYER_COPPICE_ray_tracing"
#define IMPLICIT_LAYER_NAME "VK_LAYER_COPPICE_implicit"
#define LAYER_MANIFEST "VkLayer_coppice_ray_tracing" COPPICE_MANIFEST_SUFFIX ".json"
#define LAYER_SETTING(name) "VK_COPPICE_RAY_TRACING_" name

/* A null `value` unsets the variable. */
void environment_set(const char *name, const char *value);

/* Adds to the end of a list like PATH. */
void environment_append(const char *name, const char *item);

/* Whether the loader finds the layer called `name`, enabled or not. */
bool environment_has_layer(const char *name);

/* Adds the folder of this installation's layer to the loader's search path, after any that the user named. */
void environment_find_layer(void);

/* Removes our layer, and no other, from the variables that enable layers, and unsets COPPICE. */
void environment_drop_layer(void);

#endif
