/* A layer for beneath Coppice, which counts the driver's objects and can refuse to make them. The suite links
 * the very library that the loader opens, so both see one `scarcity`. It serves one device at a time. */
#ifndef CONFORMANCE_SCARCITY_LAYER_H
#define CONFORMANCE_SCARCITY_LAYER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

#define SCARCITY_LAYER "VK_LAYER_COPPICE_test_scarcity"

typedef struct Scarcity {
    /* The allocation that brings this down to zero is refused. */
    long countdown;
    /* The error that it was refused with. */
    VkResult refusal;
    /* Live buffers, memories, layouts, modules, pipelines and fences. */
    atomic_long device_objects;
    /* Compute pipelines ever asked for. */
    atomic_long pipelines_made;
} Scarcity;

extern Scarcity scarcity;

/* Counts one allocation down. */
bool scarcity_refuses(VkResult error);

#endif
