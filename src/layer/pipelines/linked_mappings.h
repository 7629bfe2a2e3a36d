/* The heap mappings that the driver gets for a linked shader. spirv/heap.h describes its bindings. */
#ifndef COPPICE_LAYER_PIPELINES_LINKED_MAPPINGS_H
#define COPPICE_LAYER_PIPELINES_LINKED_MAPPINGS_H

#include "layer/objects/ray_pipeline.h"

typedef struct LinkedMappings {
    SpirvHeaps for_linker;
    VkShaderDescriptorSetAndBindingMappingInfoEXT for_driver;
} LinkedMappings;

/* With no embedded samplers. */
SpirvHeaps linked_heap_strides(const Device *device);

/* They last as long as the arena and the pipeline's shaders. NULL if memory runs out. */
const LinkedMappings *linked_mappings_create(Arena *arena, const Device *device, const RayPipeline *pipeline);

#endif
