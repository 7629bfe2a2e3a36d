/* A hook is the layer's version of a Vulkan function. */
#ifndef COPPICE_LAYER_CORE_HOOK_H
#define COPPICE_LAYER_CORE_HOOK_H

#include "layer/core/newer_vulkan.h"

/* A file with hooks ends with an array of these, closed by {0} and named in hook_lists.h. */
typedef struct Hook {
    const char *name;
    PFN_vkVoidFunction function;
} Hook;

/* Compiles only if the function has the type that the name demands. */
/* clang-format off */
#define HOOK(name, function) {#name, _Generic(&(function), PFN_##name: (PFN_vkVoidFunction)(function))}
/* clang-format on */

/* A core name and its KHR and EXT aliases find the same hook. NULL if there is none. */
PFN_vkVoidFunction hook_find(const Hook *hooks, const char *name);

#endif
