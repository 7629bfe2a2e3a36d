/* A compute or a ray pipeline that takes a TLAS at binding 0 and everything else in push constants. */
#ifndef COPPICE_CLI_CLIENT_PIPELINE_H
#define COPPICE_CLI_CLIENT_PIPELINE_H

#include "cli/client/accel_struct.h"

struct shader {
    const uint32_t *code;
    size_t size;
    VkSpecializationInfo specialization;
};

#define SHADER(array) ((struct shader){.code = (array), .size = sizeof(array)})

/* The closest-hit shaders are specializations of one code. Each makes a hit group of triangles. */
struct ray_shaders {
    struct shader raygen;
    const struct shader *misses, *closest_hits;
    uint32_t miss_count, hit_count;
    const struct shader *any_hit; /* of every hit group, or null */
    uint32_t recursion_depth;
};

struct pipeline {
    VkPipeline handle;
    VkPipelineBindPoint bind_point;
    VkShaderStageFlags stages;
    uint32_t constants_size;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    struct buffer sbt;
    VkStridedDeviceAddressRegionKHR sbt_regions[3]; /* ray generation, miss and hit */
};

struct pipeline compute_pipeline_create(const struct gpu *gpu, struct shader shader, uint32_t constants_size,
                                        VkPipelineCreateFlags flags);
/* With an SBT that has the groups in the order given. */
struct pipeline ray_pipeline_create(const struct gpu *gpu, const struct ray_shaders *shaders,
                                    uint32_t constants_size, VkPipelineCreateFlags flags);
void pipeline_destroy(const struct gpu *gpu, const struct pipeline *pipeline);

/* Not while recording. */
void pipeline_set_tlas(const struct gpu *gpu, const struct pipeline *pipeline,
                       const struct accel_struct *tlas);
void pipeline_bind(const struct gpu *gpu, const struct pipeline *pipeline, const void *constants);
void ray_pipeline_trace(const struct gpu *gpu, const struct pipeline *pipeline, uint32_t width,
                        uint32_t height);

#endif
