/* Sends rays through an acceleration structure, by shaders/query.glsl. */
#ifndef CONFORMANCE_TRACE_H
#define CONFORMANCE_TRACE_H

#include "../shaders/records.h"
#include "accel_struct.h"

enum {
    RAY_OPAQUE = 1,
    RAY_NO_OPAQUE = 2,
    RAY_TERMINATE_ON_FIRST_HIT = 4,
    RAY_SKIP_CLOSEST_HIT_SHADER = 8,
    RAY_CULL_BACK_FACING = 16,
    RAY_CULL_FRONT_FACING = 32,
    RAY_CULL_OPAQUE = 64,
    RAY_CULL_NO_OPAQUE = 128,
    RAY_SKIP_TRIANGLES = 256,
    RAY_SKIP_AABBS = 512,
};

/* A ray with an infinite tMax and no flags that accepts every candidate. */
Ray ray(Vec origin, Vec direction);
/* The same ray, seeing every primitive as a candidate and accepting none. */
Ray list_all_hits(Ray ray);

typedef struct Result {
    Hit committed;
    /* In the order in which the shader saw them. */
    const Candidate *candidates;
    uint32_t candidate_count;
} Result;

/* `accel_struct` may be a BLAS, which is then traced under tlas_of. */
const Result *trace(const AccelStruct *accel_struct, uint32_t count, const Ray *rays);
Result trace_one(const AccelStruct *accel_struct, Ray ray);

/* The steps that those are made of, for tests with shaders or bindings of their own. */

typedef struct Shader {
    const uint32_t *code;
    size_t size;
} Shader;

#define SHADER(array) ((Shader){array, sizeof(array)})

/* shaders/query.comp: 64 rays a workgroup, with the TLAS at binding 0 of set 1. */
Shader query_shader(void);

typedef struct Trace {
    uint32_t count;
    /* Set 0, with these at bindings 1 to 3. The last has two Details a ray, and starts as zeros. */
    VkDescriptorSet set;
    Buffer reports, candidates, details;
} Trace;

/* Set 0 has the buffers and set 1 one TLAS, for all stages. */
VkDescriptorSetLayout trace_set_layout(uint32_t set);
VkPipelineLayout trace_pipeline_layout(void);
VkShaderModule shader_module(Shader shader);
/* With that layout. The device keeps it. */
VkPipeline compute_pipeline(Shader shader);
/* A set 1. */
VkDescriptorSet tlas_descriptor_set(const AccelStruct *tlas);

Trace trace_prepare(uint32_t count, const Ray *rays);
void trace_bind(VkCommandBuffer command_buffer, VkPipelineBindPoint point, const Trace *trace,
                const AccelStruct *tlas);
void trace_record(VkCommandBuffer command_buffer, const Trace *trace, const AccelStruct *tlas, Shader shader);
/* Submits the commands being recorded. */
const Result *trace_collect(const Trace *trace);

#endif
