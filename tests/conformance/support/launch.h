/* Runs a ray tracing pipeline whose shaders use shaders/rays/common.glsl, and checks what they logged. */
#ifndef CONFORMANCE_LAUNCH_H
#define CONFORMANCE_LAUNCH_H

#include "../shaders/rays/log.h"
#include "ray_pipeline.h"

/* A ray from (x, 0, 0) along +z. `group` is the index of both its hit group and its miss shader. */
TraceCall ray_up(float x, uint32_t group, uint32_t argument);

/* From a pool of its own, which holds a TLAS and a few buffers. */
VkDescriptorSet descriptor_set(VkDescriptorSetLayout layout);
VkWriteDescriptorSet buffer_descriptor_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                             Buffer buffer);
void write_buffer_descriptor(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, Buffer buffer);

typedef struct Launch {
    VkPipeline pipeline;
    Sbt sbt;
    VkTraceRaysIndirectCommandKHR size;
    uint32_t constants[PUSH_SIZE / sizeof(uint32_t)];
    VkPipelineLayout layout;
    /* The TLAS, the logs and the calls, at bindings 0 to 2. */
    VkDescriptorSet set;
    Buffer logs;
} Launch;

/* One invocation for each call, with a record for each group. `scene` may be a BLAS, or NULL if unused. */
Launch plan_launch(VkPipeline pipeline, uint32_t group_count, const AccelStruct *scene, uint32_t count,
                   const TraceCall *calls);
/* Binds the pipeline and the set, and pushes the constants. */
void bind_launch(VkCommandBuffer command_buffer, const Launch *launch);

typedef enum TraceCommand {
    TRACE_DIRECT,
    TRACE_INDIRECT,
    TRACE_INDIRECT_2,
    TRACE_COMMANDS,
} TraceCommand;

void record_trace(VkCommandBuffer command_buffer, TraceCommand command, const Sbt *sbt,
                  VkTraceRaysIndirectCommandKHR size);
/* Submits the commands being recorded. The logs are empty again for the next. */
const Log *collect_logs(const Launch *launch);
/* Binds, traces and collects. */
const Log *run_launch(const Launch *launch);
/* All of the above for the shared pipeline of these groups. */
const Log *run_groups(uint32_t depth, uint32_t group_count, const Group *groups, const AccelStruct *scene,
                      uint32_t count, const TraceCall *calls);

/* These check the next words of a log. */
typedef struct Reader {
    const Log *log;
    uint32_t next;
} Reader;

uint32_t read_word(Reader *reader);
void expect_words(Reader *reader, uint32_t count, const uint32_t *words);
/* Within the error that a transform can cause. */
void expect_float(Reader *reader, float value);
void expect_vec(Reader *reader, Vec value);
void expect_end(const Reader *reader);

#define WORDS(...)                                                                                           \
    COUNT(((const uint32_t[]){__VA_ARGS__})), (const uint32_t[])                                             \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }

/* The whole log: expect_log(log, WORDS(1, 2)). */
void expect_log(const Log *log, uint32_t count, const uint32_t *words);

#endif
