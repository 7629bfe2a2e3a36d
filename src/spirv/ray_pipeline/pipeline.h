/* What the files that link a ray tracing pipeline share. Each shader is read, lowered and copied into the
 * runtime's module on its own, so only one at a time is in memory beside the result. */
#ifndef COPPICE_SPIRV_PIPELINE_H
#define COPPICE_SPIRV_PIPELINE_H

#include "spirv/ir/build.h"
#include "spirv/passes/lower_queries/lower_queries.h"
#include "spirv/passes/lower_ray_stage/lower_ray_stage.h"
#include "spirv/ray_pipeline.h"

typedef struct LinkedShader {
    const SpirvRayShader *shader; /* the first with its hash */
    RayStage stage; /* its ids are the linked module's, and its imports and live queries are gone */
    struct LinkedShader *next_of_module;
    bool is_first_of_module;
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
    uint32_t entry; /* the runtime's main function */
    bool has_vulkan_memory_model;
    LinkedShader *shaders; /* by ascending hash; a shader's number is its place, from 1 */
    uint32_t shader_count;
    uint32_t *places; /* among those, of each of the info's */
    QueryPlan queries[QUERY_RANGE_COUNT];
} Pipeline;

/* shader.c */
bool is_ray_shader_stage(VkShaderStageFlagBits stage);
void link_shaders_of_module(Pipeline *pipeline, LinkedShader *first);

/* float_modes.c: adds a shader's to the pipeline's, and refuses the shader if they conflict. */
void unite_float_modes(const Pipeline *pipeline, const Module *shader);

/* query_slots.c: `new_ids` has the linked module's id for each of the shader's. */
void add_query_plan(Pipeline *pipeline, const LinkedShader *linked, const QueryPlan *plan,
                    const IdMap *new_ids);
QueryPlan join_query_plans(const Pipeline *pipeline);

/* dispatch.c: fills in the functions of linkage.glsl, and those by which intersection shaders run any-hit
 * shaders. Returns how many any-hit shaders are for triangles. */
uint32_t build_dispatch(const Pipeline *pipeline);

/* sizes.c: gives the constants of linkage.glsl their values. */
void set_sizes(const Pipeline *pipeline, uint32_t triangle_any_hit_count);

#endif
