/* A pipeline that takes a TLAS at binding 0 and everything else in push constants. */
#ifndef COPPICE_CLI_CLIENT_PIPELINE_H
#define COPPICE_CLI_CLIENT_PIPELINE_H

#include "cli/client/accel_struct.h"

struct shader {
    VkShaderStageFlagBits stage;
    const uint32_t *code;
    size_t size;
};

struct pipeline {
    VkPipeline handle;
    VkPipelineBindPoint bind_point;
    VkShaderStageFlags stage;
    uint32_t constants_size;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
};

/* Of one compute shader or, where the device uses ray pipelines, of a ray generation, a miss and a
 * closest-hit shader, each in a group of its own. */
struct pipeline pipeline_create(const struct gpu *gpu, const struct shader *shaders, uint32_t constants_size);
void pipeline_destroy(const struct gpu *gpu, const struct pipeline *pipeline);

enum {
    RAY_PIPELINE_SHADERS = 3
};

/* Not while recording. */
void pipeline_set_tlas(const struct gpu *gpu, const struct pipeline *pipeline,
                       const struct accel_struct *tlas);
void pipeline_bind(const struct gpu *gpu, const struct pipeline *pipeline, const void *constants);

#endif
