/* Ray tracing pipelines and their SBTs. */
#ifndef CONFORMANCE_RAY_PIPELINE_H
#define CONFORMANCE_RAY_PIPELINE_H

#include "tlas_array.h"

enum {
    RAY_STAGES = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                 VK_SHADER_STAGE_CALLABLE_BIT_KHR | VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR |
                 VK_SHADER_STAGE_ANY_HIT_BIT_KHR | VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
    HANDLE_SIZE = 32,
    MAX_DEPTH = 31,
};

VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_pipeline_properties(void);

typedef struct Stage {
    Shader shader;
    const char *entry_point; /* "main" if NULL */
    const VkSpecializationInfo *specialization;
} Stage;

#define STAGE(array) ((Stage){.shader = SHADER(array)})

/* Constant ids[i] becomes the word values[i]. */
Stage specialized(Stage stage, uint32_t count, const uint32_t *ids, const uint32_t *values);

/* One of the first three, or a hit group of any of the last three. */
typedef struct Group {
    Stage raygen, miss, callable;
    Stage closest_hit, any_hit, intersection;
} Group;

/* Set 0 is that of launch.h, and all stages have PUSH_SIZE bytes of push constants. */
VkPipelineLayout ray_layout(void);

/* For a test to change before it creates the pipeline. Stages with the same code share a module. */
VkRayTracingPipelineCreateInfoKHR describe_pipeline(uint32_t depth, uint32_t count, const Group *groups);
/* Makes it a library if `flags` say so, and adds these libraries. */
VkRayTracingPipelineCreateInfoKHR with_libraries(VkRayTracingPipelineCreateInfoKHR info,
                                                 VkPipelineCreateFlags flags, uint32_t count,
                                                 const VkPipeline *libraries);
VkResult try_ray_pipelines(VkPipelineCache cache, uint32_t count,
                           const VkRayTracingPipelineCreateInfoKHR *infos, VkPipeline *pipelines);
VkPipeline ray_pipeline(VkRayTracingPipelineCreateInfoKHR info);
/* The device keeps it for the next test that has the same ray generation shader in its first group. */
VkPipeline shared_pipeline(uint32_t depth, uint32_t count, const Group *groups);

typedef struct SbtRecord {
    uint8_t handle[HANDLE_SIZE];
    uint32_t data[24];
} SbtRecord;

/* A record for each of the first groups, whose data starts with its index. */
SbtRecord *sbt_records(VkPipeline pipeline, uint32_t count);

typedef struct Sbt {
    VkStridedDeviceAddressRegionKHR raygen, miss, hit, callable;
} Sbt;

/* The first record is for ray generation, and the other three regions each span all records. */
Sbt sbt_of(uint32_t count, const SbtRecord *records);

#endif
