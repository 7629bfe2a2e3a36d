/* Sends rays through a structure, by shaders/query.glsl. */
#ifndef CONFORMANCE_TRACE_H
#define CONFORMANCE_TRACE_H

#include "../shaders/records.h"
#include "structure.h"

enum {
    RAY_OPAQUE = 1,
    RAY_NO_OPAQUE = 2,
    RAY_FIRST_HIT = 4,
    RAY_SKIP_CLOSEST_HIT_SHADER = 8,
    RAY_CULL_BACK = 16,
    RAY_CULL_FRONT = 32,
    RAY_CULL_OPAQUE = 64,
    RAY_CULL_NO_OPAQUE = 128,
    RAY_SKIP_TRIANGLES = 256,
    RAY_SKIP_BOXES = 512,
};

/* A ray with no end and no flags that accepts every candidate. */
Ray ray(Vec origin, Vec direction);
/* The same ray, seeing every primitive as a candidate and accepting none. */
Ray listing(Ray ray);

typedef struct Result {
    Hit committed;
    /* In the order in which the shader saw them. */
    const Candidate *candidates;
    uint32_t candidate_count;
} Result;

/* `structure` may be a bottom level, which is then traced under top_of. */
const Result *trace(const Structure *structure, uint32_t count, const Ray *rays);
Result trace_one(const Structure *structure, Ray ray);

/* The steps that those are made of, for tests with shaders or bindings of their own. */

typedef struct Shader {
    const uint32_t *code;
    size_t size;
} Shader;

#define SHADER(array) ((Shader){array, sizeof(array)})

/* shaders/query.comp: 64 rays a workgroup, with the structure at binding 0 of set 1. */
Shader query_shader(void);

typedef struct Trace {
    uint32_t count;
    /* Set 0, with these at bindings 1 to 3. The last has two Details a ray, and starts as zeros. */
    VkDescriptorSet set;
    Buffer reports, candidates, details;
} Trace;

/* Set 0 has the buffers and set 1 one structure, for all stages. */
VkDescriptorSetLayout trace_set_layout(uint32_t set);
VkPipelineLayout trace_pipeline_layout(void);
VkShaderModule shader_module(Shader shader);
/* With that layout. The device keeps it. */
VkPipeline compute_pipeline(Shader shader);
/* A set 1. */
VkDescriptorSet structure_set(const Structure *top);

Trace trace_prepare(uint32_t count, const Ray *rays);
void trace_bind(VkCommandBuffer command_buffer, VkPipelineBindPoint point, const Trace *trace,
                const Structure *top);
void trace_record(VkCommandBuffer command_buffer, const Trace *trace, const Structure *top, Shader shader);
/* Submits the commands being recorded. */
const Result *trace_collect(const Trace *trace);

#endif
