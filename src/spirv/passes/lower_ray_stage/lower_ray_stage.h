/* Turns a shader of a ray tracing pipeline into a function that shaders/ray_pipeline/runtime.comp can call.
 */
#ifndef COPPICE_SPIRV_LOWER_RAY_STAGE_H
#define COPPICE_SPIRV_LOWER_RAY_STAGE_H

#include "spirv/heap.h"
#include "spirv/passes/make_resumable/make_resumable.h"

/* A function or variable of the runtime, and the undefined id by which the shader refers to it. */
typedef struct Import {
    const char *name;
    uint32_t id;
    struct Import *next;
} Import;

typedef struct RayFlags {
    uint32_t maybe_set, maybe_clear;
} RayFlags;

typedef struct RayStage {
    /* These take and return nothing. The runtime calls the root, which is the entry point or its wrapper. */
    uint32_t root, entry;
    /* 0, or the undefined id by which a wrapper calls the entry point, so that those of many shaders are
     * equal. */
    uint32_t run_entry;
    Import *imports;
    uint32_t run_any_hit; /* of a shader that reports: the undefined id of a function that takes a hash */

    uint32_t incoming_words; /* of its payload or callable data */
    uint32_t outgoing_words; /* the most that it passes on */
    uint32_t attribute_words;
    Frame frame;
    RayFlags ray_flags; /* of its own traces */
    bool executes_callables;
    bool has_hit_objects;
    bool records_hits; /* from indices alone */
} RayStage;

/* How a shader finds its resources in a pipeline with descriptor heaps. */
typedef struct StageHeaps {
    const SpirvHeaps *heaps; /* NULL in any other pipeline */
    const SpirvMapping *mappings;
    uint32_t mapping_count;
    IdMap tlas_variables; /* from lower_descriptors */
} StageHeaps;

/* The module has one entry point, which reaches all that is in it. This follows lower_descriptors. */
RayStage lower_ray_stage(Module *module, const StageHeaps *heaps);

#endif
