/* A shader that is lowered and packed: all that can be done for it without knowing its pipeline. */
#ifndef COPPICE_SPIRV_PREPARED_H
#define COPPICE_SPIRV_PREPARED_H

#include "spirv/passes/lower_queries/lower_queries.h"
#include "spirv/passes/lower_ray_stage/lower_ray_stage.h"
#include "spirv/passes/pack.h"
#include "spirv/ray_pipeline.h"

/* It is one allocation with all that it points to. The ids are those of `code`. */
struct SpirvPreparedShader {
    PackedCode code;
    RayStage stage; /* its live queries are marked in `queries` instead */
    QueryPlan queries;
    SpirvWords float_modes; /* each mode is followed by its number of bits */
    uint32_t version;
    bool uses_heaps, has_vulkan_memory_model;
    bool needs_upgrade; /* it would mean something else under Vulkan's memory model */
};

typedef struct Preparation {
    Context *context;        /* is told of a failure */
    SpirvRayShader *shaders; /* a refusal names a shader by its place here */
    const SpirvHeaps *heaps;
    bool has_vulkan_memory_model;
} Preparation;

/* prepare.c: prepares those of the listed shaders that are not yet, and reorders the list. */
void prepare_shaders(const Preparation *preparation, SpirvRayShader **list, uint32_t count);

/* stages.c */
bool is_ray_shader_stage(VkShaderStageFlagBits stage);
SpvExecutionModel execution_model_of(VkShaderStageFlagBits stage);
/* Ends a context that has worked on the shader at `index`, and passes its failure on to `whole`. */
void close_shader_context(Context *whole, Context *context, const SpirvRayShader *shaders, size_t index);

/* lower.c: NULL after a failure. The result has the context's allocator, and outlives it. */
SpirvPreparedShader *lower_and_pack(Module *module, const SpirvRayShader *shader,
                                    const Preparation *preparation);

/* float_modes.c */
WordList list_float_modes(const Module *shader);

#endif
