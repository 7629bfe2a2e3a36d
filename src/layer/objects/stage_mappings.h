/* The heap mappings of a ray stage, in the linker's form. */
#ifndef COPPICE_LAYER_OBJECTS_STAGE_MAPPINGS_H
#define COPPICE_LAYER_OBJECTS_STAGE_MAPPINGS_H

#include "layer/device/device.h"
#include "spirv/heap.h"

enum {
    /* The kinds of struct that stage_mappings.c keeps of a sampler's chain. */
    SAMPLER_CHAIN_LENGTH = 5
};

typedef struct EmbeddedSampler {
    uint64_t hash;
    VkSamplerCreateInfo info;
    VkSamplerCustomBorderColorCreateInfoEXT chain[SAMPLER_CHAIN_LENGTH]; /* the largest of those kinds */
} EmbeddedSampler;

typedef struct StageMappings {
    uint32_t count, sampler_count;
    EmbeddedSampler *samplers;
    SpirvMapping mappings[];
} StageMappings;

/* device_free frees the copy, which is NULL if the stage has no mappings. */
VkResult stage_mappings_copy(const Device *device, const VkPipelineShaderStageCreateInfo *stage,
                             StageMappings **copy);

#endif
