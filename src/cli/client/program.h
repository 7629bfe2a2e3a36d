/* A pipeline that takes a top level at binding 0 and everything else in push constants. */
#ifndef COPPICE_CLI_CLIENT_PROGRAM_H
#define COPPICE_CLI_CLIENT_PROGRAM_H

#include "cli/client/structure.h"

struct shader {
    VkShaderStageFlagBits stage;
    const uint32_t *code;
    size_t size;
};

struct program {
    VkPipeline pipeline;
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
struct program program_create(const struct gpu *gpu, const struct shader *shaders, uint32_t constants_size);
void program_destroy(const struct gpu *gpu, const struct program *program);

enum {
    RAY_PIPELINE_SHADERS = 3
};

/* Not while recording. */
void program_set_scene(const struct gpu *gpu, const struct program *program, const struct structure *top);
void program_bind(const struct gpu *gpu, const struct program *program, const void *constants);

#endif
