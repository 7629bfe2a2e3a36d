/* The part of the test layer that counts the driver's objects, and can fail to create them. */
#ifndef CONFORMANCE_OUT_OF_MEMORY_LAYER_H
#define CONFORMANCE_OUT_OF_MEMORY_LAYER_H

#include "test_layer.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct OomState {
    /* The allocation that brings this down to zero fails. */
    long countdown;
    /* The error that it failed with. */
    VkResult injected_error;
    /* Live buffers, memories, layouts, modules, pipelines and fences. */
    atomic_long device_objects;
    /* Compute pipelines ever asked for. */
    atomic_long pipelines_made;
} OomState;

extern OomState oom;

/* Counts one allocation down. */
bool oom_should_fail(VkResult error);

#endif
