/* The shaders of ray tracing pipelines, kept as SPIR-V until they are linked. Libraries share them, and may
 * outlive the objects that they came from, so they count their references and use the device's allocator. */
#ifndef COPPICE_LAYER_OBJECTS_RAY_SHADER_H
#define COPPICE_LAYER_OBJECTS_RAY_SHADER_H

#include "layer/objects/stage_mappings.h"
#include "spirv/ray_pipeline.h"

#include <stdatomic.h>

/* The application's own SPIR-V. */
typedef struct RayCode {
    HandleEntry entry; /* by its shader module, while it has one */
    atomic_uint references;
    uint64_t hash;
    size_t count;
    uint32_t words[];
} RayCode;

typedef struct RayShader {
    atomic_uint references;
    RayCode *code;
    StageMappings *mappings; /* or NULL */
    SpirvRayShader spirv;    /* a library prepares its own, before any other thread can see them */
    VkSpecializationInfo specialization;
    VkSpecializationMapEntry entries[]; /* followed by their data, and the entry point's name */
} RayShader;

VkResult ray_modules_init(Device *device);
void ray_modules_finish(Device *device);

/* Keeps the code of a module until it is destroyed: for its ray stages, or for the heap mappings of its
 * TLASes. */
VkResult ray_module_add(const Device *device, VkShaderModule module, SpirvWords code);
/* NULL if none was kept. */
RayCode *ray_module_code(const Device *device, VkShaderModule module);

uint64_t ray_code_hash(SpirvWords words);

/* Both return one reference, or NULL if memory runs out. */
RayCode *ray_code_create(const Device *device, SpirvWords words);
RayShader *ray_shader_create(const Device *device, const VkPipelineShaderStageCreateInfo *stage,
                             RayCode *code);

/* Both accept NULL. */
void ray_code_release(const Device *device, RayCode *code);
void ray_shader_release(const Device *device, RayShader *shader);

#endif
