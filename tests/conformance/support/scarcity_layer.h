/* The part of the test layer that counts the driver's objects, and can refuse to make them. */
#ifndef CONFORMANCE_SCARCITY_LAYER_H
#define CONFORMANCE_SCARCITY_LAYER_H

#include "test_layer.h"

#include <stdatomic.h>
#include <stdbool.h>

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
