#ifndef COPPICE_LAYER_CORE_NAMES_H
#define COPPICE_LAYER_CORE_NAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LAYER_NAME "VK_LAYER_COPPICE_ray_tracing"

/* Whether a list of layers or extensions has this one. */
static inline bool names_include(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

#endif
