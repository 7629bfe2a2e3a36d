#include "descriptor_scene.h"

#include "rays_descriptors.h"

enum {
    /* The largest alignment of a uniform buffer. */
    VALUE_STRIDE = 256
};

Buffer buffer_for(VkBufferUsageFlags usage, const void *data, VkDeviceSize size)
{
    Buffer buffer = {buffer_unbound(size, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, 0, NULL),
                     .size = size};
    buffer_bind(buffer.handle, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, NULL);
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                            buffer.handle};
    buffer.address = device.GetBufferDeviceAddressKHR(device.handle, &info);
    buffer_write(buffer, data);
    return buffer;
}

DescriptorScene *descriptor_scene(const char *const *extensions, void *features)
{
    const char **all = allocate(8, sizeof *all);
    all[0] = VK_EXT_ROBUSTNESS_2_EXTENSION_NAME;
    for (uint32_t i = 0; extensions[i]; i++) {
        skip_unless(device_has_extension(extensions[i]), extensions[i]);
        all[i + 1] = extensions[i];
    }
    const VkPhysicalDeviceRobustness2FeaturesEXT robustness = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, features, .nullDescriptor = VK_TRUE};
    device_push(&(DeviceOptions){
        .ray_pipelines = true, .extensions = all, .features = duplicate(&robustness, sizeof robustness)});

    DescriptorScene *scene = allocate(1, sizeof *scene);
    scene->tlases = build_tlas_array();
    scene->log = buffer_with_data("log", &(Log){0}, sizeof(Log), 0);
    const uint32_t words[TLAS_COUNT][VALUE_STRIDE / sizeof(uint32_t)] = {{0}, {1}, {2}};
    const Buffer values = buffer_for(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, words, sizeof words);
    for (VkDeviceSize i = 0; i < TLAS_COUNT; i++)
        scene->values[i] = buffer_part(values, i * VALUE_STRIDE, 16);
    return scene;
}

Shader descriptor_query_shader(void)
{
    return SHADER(descriptors_comp);
}

VkRayTracingPipelineCreateInfoKHR describe_descriptor_pipeline(void)
{
    const Group groups[DESCRIPTOR_GROUPS] = {{.raygen = STAGE(descriptors_rgen)},
                                             {.miss = STAGE(descriptors_rmiss)},
                                             {.closest_hit = STAGE(descriptors_rchit)}};
    return describe_pipeline(1, COUNT(groups), groups);
}

VkPipeline compute_pipeline_from(VkComputePipelineCreateInfo info)
{
    VkPipeline pipeline;
    info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
    CHECK(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(vkDestroyPipeline, pipeline);
    return pipeline;
}

static void expect_word(DescriptorScene *scene, uint8_t tlas, uint8_t value, uint8_t constant)
{
    const VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    barrier(commands(), stages, VK_ACCESS_SHADER_WRITE_BIT, stages,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    scene->expected.words[scene->expected.count++] = (tlas << 16) | (value << 8) | constant;
}

void expect_dispatch(DescriptorScene *scene, uint8_t tlas, uint8_t value, uint8_t constant)
{
    vkCmdDispatch(commands(), 1, 1, 1);
    expect_word(scene, tlas, value, constant);
}

void expect_trace(DescriptorScene *scene, TraceCommand command, uint8_t tlas, uint8_t value, uint8_t constant)
{
    record_trace(commands(), command, &scene->sbt, (VkTraceRaysIndirectCommandKHR){1, 1, 1});
    expect_word(scene, tlas, value, constant);
}

void check_descriptor_scene(const DescriptorScene *scene)
{
    expect_log(buffer_read(scene->log), scene->expected.count, scene->expected.words);
}

void record_any_build(void)
{
    if (!is_native_lavapipe())
        record_builds(commands(), 1, (Build[]){plan_build(describe(0, 1, (Geometry[]){terrain(2)}))});
}
