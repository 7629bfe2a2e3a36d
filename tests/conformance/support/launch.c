#include "launch.h"

#include <math.h>
#include <string.h>

TraceCall ray_up(float x, uint32_t group, uint32_t argument)
{
    return (TraceCall){.origin = vec(x, 0, 0),
                       .direction = vec(0, 0, 1),
                       .t_max = 100,
                       .mask = 0xFF,
                       .sbt_offset = group,
                       .miss = group,
                       .argument = argument};
}

VkDescriptorSet descriptor_set(VkDescriptorSetLayout layout)
{
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1}};
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, COUNT(sizes), sizes};
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, VK_NULL_HANDLE,
                                        1, &layout};
    CHECK_ALLOCATING(vkCreateDescriptorPool(device.handle, &pool, NULL, &info.descriptorPool));
    OWN(vkDestroyDescriptorPool, info.descriptorPool);
    VkDescriptorSet set;
    CHECK_ALLOCATING(vkAllocateDescriptorSets(device.handle, &info, &set));
    return set;
}

VkWriteDescriptorSet buffer_descriptor_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                             Buffer buffer)
{
    const VkDescriptorBufferInfo info = {buffer.handle, buffer.offset, buffer.size};
    return (VkWriteDescriptorSet){
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = type,
        .pBufferInfo = duplicate(&info, sizeof info),
    };
}

void write_buffer_descriptor(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, Buffer buffer)
{
    const VkWriteDescriptorSet write = buffer_descriptor_write(set, binding, type, buffer);
    vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
}

Launch plan_launch(VkPipeline pipeline, uint32_t group_count, const AccelStruct *scene, uint32_t count,
                   const TraceCall *calls)
{
    Launch launch = {.pipeline = pipeline, .size = {count, 1, 1}, .layout = ray_layout()};
    launch.set = descriptor_set(device.ray_set_layout);
    if (scene) {
        const VkWriteDescriptorSet write = tlas_descriptor_write(launch.set, 0, 1, &as_tlas(scene)->handle);
        vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
    }
    launch.sbt = sbt_of(group_count, sbt_records(pipeline, group_count));
    launch.logs = buffer_with_data("logs", allocate(count, sizeof(Log)), count * sizeof(Log), 0);
    write_buffer_descriptor(launch.set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, launch.logs);
    write_buffer_descriptor(launch.set, 2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                            buffer_with_data("calls", calls, count * sizeof *calls, 0));
    return launch;
}

void bind_launch(VkCommandBuffer command_buffer, const Launch *launch)
{
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    vkCmdBindPipeline(command_buffer, point, launch->pipeline);
    vkCmdBindDescriptorSets(command_buffer, point, launch->layout, 0, 1, &launch->set, 0, NULL);
    vkCmdPushConstants(command_buffer, launch->layout, RAY_STAGES, 0, PUSH_SIZE, launch->constants);
}

/* The arguments have the least alignment that is legal. */
static void record_indirect(VkCommandBuffer command_buffer, TraceCommand command, const Sbt *sbt,
                            VkTraceRaysIndirectCommandKHR size)
{
    const VkTraceRaysIndirectCommand2KHR all = {sbt->raygen.deviceAddress,
                                                sbt->raygen.size,
                                                sbt->miss.deviceAddress,
                                                sbt->miss.size,
                                                sbt->miss.stride,
                                                sbt->hit.deviceAddress,
                                                sbt->hit.size,
                                                sbt->hit.stride,
                                                sbt->callable.deviceAddress,
                                                sbt->callable.size,
                                                sbt->callable.stride,
                                                size.width,
                                                size.height,
                                                size.depth};
    if (command == TRACE_INDIRECT) {
        skip_unless(device.ray_pipeline_features.rayTracingPipelineTraceRaysIndirect, "no indirect traces");
        DEVICE_FUNCTION(vkCmdTraceRaysIndirectKHR)
        (command_buffer, &sbt->raygen, &sbt->miss, &sbt->hit, &sbt->callable,
         buffer_with_data("launch size", &size, sizeof size, 4).address);
    } else {
        skip_unless(device.has_maintenance1, VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME);
        DEVICE_FUNCTION(vkCmdTraceRaysIndirect2KHR)
        (command_buffer, buffer_with_data("trace command", &all, sizeof all, 4).address);
    }
}

void record_trace(VkCommandBuffer command_buffer, TraceCommand command, const Sbt *sbt,
                  VkTraceRaysIndirectCommandKHR size)
{
    const PFN_vkCmdTraceRaysKHR trace_rays = DEVICE_FUNCTION(vkCmdTraceRaysKHR);
    if (command == TRACE_DIRECT)
        trace_rays(command_buffer, &sbt->raygen, &sbt->miss, &sbt->hit, &sbt->callable, size.width,
                   size.height, size.depth);
    else
        record_indirect(command_buffer, command, sbt, size);
}

const Log *collect_logs(const Launch *launch)
{
    const Log *logs = buffer_read(launch->logs);
    buffer_write(launch->logs, allocate(1, launch->logs.size));
    return logs;
}

const Log *run_launch(const Launch *launch)
{
    bind_launch(commands(), launch);
    record_trace(commands(), TRACE_DIRECT, &launch->sbt, launch->size);
    return collect_logs(launch);
}

const Log *run_groups(uint32_t depth, uint32_t group_count, const Group *groups, const AccelStruct *scene,
                      uint32_t count, const TraceCall *calls)
{
    VkPipeline pipeline = shared_pipeline(depth, group_count, groups);
    const Launch launch = plan_launch(pipeline, group_count, scene, count, calls);
    return run_launch(&launch);
}

uint32_t read_word(Reader *reader)
{
    REQUIRE(reader->next < reader->log->count && reader->next < LOG_CAPACITY, "the log ends after %u words",
            reader->next);
    return reader->log->words[reader->next++];
}

void expect_words(Reader *reader, uint32_t count, const uint32_t *words)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = read_word(reader);
        REQUIRE(word == words[i], "word %u of the log is %#x, not %#x", reader->next - 1, word, words[i]);
    }
}

void expect_float(Reader *reader, float value)
{
    const uint32_t word = read_word(reader);
    float logged;
    memcpy(&logged, &word, sizeof logged);
    REQUIRE(fabsf(logged - value) <= 1e-4f + 1e-6f * fabsf(value), "word %u of the log is %g, not %g",
            reader->next - 1, logged, value);
}

void expect_vec(Reader *reader, Vec value)
{
    expect_float(reader, value.x);
    expect_float(reader, value.y);
    expect_float(reader, value.z);
}

void expect_end(const Reader *reader)
{
    REQUIRE(reader->next == reader->log->count, "the log has %u words, not %u", reader->log->count,
            reader->next);
}

void expect_log(const Log *log, uint32_t count, const uint32_t *words)
{
    Reader reader = {log, 0};
    expect_words(&reader, count, words);
    expect_end(&reader);
}
