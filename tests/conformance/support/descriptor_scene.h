/* For tests of descriptors that lie in the application's memory. The shaders of shaders/rays/descriptors.glsl
 * have the log at binding 0 of set 0, and a TLAS and a uniform buffer at bindings 0 and 1 of set 1. */
#ifndef CONFORMANCE_DESCRIPTOR_SCENE_H
#define CONFORMANCE_DESCRIPTOR_SCENE_H

#include "launch.h"

enum {
    MISSED = 0xFF,
    /* Ray generation, miss and closest-hit. */
    DESCRIPTOR_GROUPS = 3,
};

typedef struct DescriptorScene {
    const TlasArray *tlases;
    Buffer log;
    Buffer values[TLAS_COUNT]; /* uniform buffers that hold their own index */
    Sbt sbt;
    Log expected;
} DescriptorScene;

/* Pushes a device with ray tracing pipelines, null descriptors, and these. */
DescriptorScene *descriptor_scene(const char *const *extensions, void *features);

/* A VkBuffer of its own, with an address. */
Buffer buffer_for(VkBufferUsageFlags usage, const void *data, VkDeviceSize size);

Shader descriptor_query_shader(void);
VkRayTracingPipelineCreateInfoKHR describe_descriptor_pipeline(void);
VkPipeline compute_pipeline_from(VkComputePipelineCreateInfo info);

/* Dispatches or traces. The shader must log which TLAS it hit, the uniform value and the push constant. */
void expect_dispatch(DescriptorScene *scene, uint8_t tlas, uint8_t value, uint8_t constant);
void expect_trace(DescriptorScene *scene, TraceCommand command, uint8_t tlas, uint8_t value,
                  uint8_t constant);
/* Submits the commands being recorded. */
void check_descriptor_scene(const DescriptorScene *scene);

/* Left out on lavapipe 26's own ray tracing, which crashes if heaps are bound. */
void record_any_build(void);

#endif
