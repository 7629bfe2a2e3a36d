/* What the files that link a ray tracing pipeline share. */
#ifndef COPPICE_SPIRV_PIPELINE_H
#define COPPICE_SPIRV_PIPELINE_H

#include "spirv/ir/build.h"
#include "spirv/ray_pipeline/prepared.h"

typedef struct LinkedShader {
    SpirvRayShader *shader; /* one of those with its hash */
    /* Those of its RayStage, by the linked module's ids. Only the first shader of a wrapper has `run_entry`.
     */
    uint32_t root, entry, run_entry, run_any_hit;
    uint32_t number; /* from 1, unless it runs within the traversal */
} LinkedShader;

typedef enum QueryRange {
    QUERIES_BETWEEN_CALLS,
    QUERIES_OF_INTERSECTION,
    /* These are live across a trace or a callable. */
    QUERIES_OF_RAYGEN,
    QUERIES_OF_HITS,
    QUERIES_OF_CALLABLES,
    QUERY_RANGE_COUNT,
} QueryRange;

typedef struct Pipeline {
    const SpirvRayPipeline *info;
    Module *module;
    uint32_t entry;         /* the runtime's main function */
    SpirvRayShader *stages; /* a copy of the info's, where shaders are prepared that were not */
    LinkedShader *shaders;  /* by ascending hash */
    uint32_t shader_count;
    uint32_t *places; /* among those, of each of the info's */
    Import *imports;  /* those found so far, by the linked module's ids */
    uint32_t last_number;
    WordList continuations;     /* their numbers */
    IdMap continuation_numbers; /* by function: the constant */
    QueryPlan queries[QUERY_RANGE_COUNT];
} Pipeline;

/* shader.c */
void link_shader(Pipeline *pipeline, LinkedShader *linked);
/* A function or variable of the runtime. `name` is a string literal. */
uint32_t find_import(Pipeline *pipeline, const char *name);

/* float_modes.c: adds a shader's to the pipeline's, and refuses the shader if they conflict. */
void unite_float_modes(const Pipeline *pipeline, Context *shader, SpirvWords modes);

/* query_slots.c: `new_ids` has the linked module's id for each of the shader's. */
void add_query_plan(Pipeline *pipeline, const SpirvRayShader *shader, const uint32_t *new_ids);
QueryPlan join_query_plans(const Pipeline *pipeline);

/* numbers.c: `run` is the id for a function that runs the current shader, if it is of that stage. */
void number_shaders(Pipeline *pipeline, VkShaderStageFlagBits stage, uint32_t run);

/* The constant by which the runtime resumes a shader in that function. */
uint32_t declare_continuation_number(Pipeline *pipeline, VkShaderStageFlagBits stage, uint32_t function);

/* number_table.c: `places` ascend. The look-up goes into the open function. It stores the number of the
 * shader whose hash has those words, if there is one. */
bool suits_number_table(const Pipeline *pipeline, const WordList *places);
void build_number_look_up(const Pipeline *pipeline, const WordList *places, uint32_t low, uint32_t high,
                          uint32_t variable);

/* dispatch.c: fills in the functions of linkage.glsl, and those by which intersection shaders run any-hit
 * shaders. Returns how many any-hit shaders are for triangles. */
uint32_t build_dispatch(Pipeline *pipeline);

/* sizes.c: gives the constants of linkage.glsl their values. */
void set_sizes(const Pipeline *pipeline, uint32_t triangle_any_hit_count);

#endif
