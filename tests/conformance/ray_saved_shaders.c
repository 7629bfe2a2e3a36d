/* Pipeline binaries and shader module identifiers, on a driver that has them. */
#include "support/descriptor_scene.h"
#include "support/probe.h"

enum {
    MAX_BINARIES = 16
};

static const VkPipelineCreateFlags2CreateInfoKHR capturing = {
    VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, NULL,
    VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR};

static VkPipelineBinaryHandlesInfoKHR create_binaries(VkPipeline pipeline,
                                                      const VkPipelineBinaryKeysAndDataKHR *saved)
{
    const VkPipelineBinaryCreateInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR, NULL,
                                                saved, pipeline, NULL};
    VkPipelineBinaryHandlesInfoKHR made = {.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR};
    CHECK(DEVICE_FUNCTION(vkCreatePipelineBinariesKHR)(device.handle, &info, NULL, &made));
    assert_in_range(made.pipelineBinaryCount, 1, MAX_BINARIES);
    made.pPipelineBinaries = allocate(made.pipelineBinaryCount, sizeof(VkPipelineBinaryKHR));
    CHECK(DEVICE_FUNCTION(vkCreatePipelineBinariesKHR)(device.handle, &info, NULL, &made));
    for (uint32_t i = 0; i < made.pipelineBinaryCount; i++)
        OWN(DEVICE_FUNCTION(vkDestroyPipelineBinaryKHR), made.pPipelineBinaries[i]);
    return made;
}

static VkPipelineBinaryInfoKHR saved_and_loaded(VkPipeline pipeline)
{
    const VkPipelineBinaryHandlesInfoKHR captured = create_binaries(pipeline, NULL);
    VkPipelineBinaryKeyKHR keys[MAX_BINARIES];
    VkPipelineBinaryDataKHR data[MAX_BINARIES] = {0};
    const PFN_vkGetPipelineBinaryDataKHR get = DEVICE_FUNCTION(vkGetPipelineBinaryDataKHR);
    for (uint32_t i = 0; i < captured.pipelineBinaryCount; i++) {
        const VkPipelineBinaryDataInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR, NULL,
                                                  captured.pPipelineBinaries[i]};
        keys[i] = (VkPipelineBinaryKeyKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
        CHECK(get(device.handle, &info, &keys[i], &data[i].dataSize, NULL));
        data[i].pData = allocate(1, data[i].dataSize);
        CHECK(get(device.handle, &info, &keys[i], &data[i].dataSize, data[i].pData));
    }
    const VkPipelineBinaryHandlesInfoKHR loaded = create_binaries(
        VK_NULL_HANDLE, &(VkPipelineBinaryKeysAndDataKHR){captured.pipelineBinaryCount, keys, data});
    return (VkPipelineBinaryInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, NULL,
                                     loaded.pipelineBinaryCount, loaded.pPipelineBinaries};
}

static VkComputePipelineCreateInfo describe_queries(Binding bound)
{
    return (VkComputePipelineCreateInfo){
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, shader_module(array_shader()), NULL),
        .layout = bound.layout};
}

TEST(pipelines_run_from_their_binaries_alone)
{
    device_push_with((DeviceOptions){.ray_pipelines = true,
                                     .extensions = EXTENSIONS(VK_KHR_PIPELINE_BINARY_EXTENSION_NAME,
                                                              VK_KHR_MAINTENANCE_5_EXTENSION_NAME)},
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_BINARY_FEATURES_KHR);
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    VkComputePipelineCreateInfo queries = describe_queries(bound);
    queries.pNext = &capturing;
    VkPipelineBinaryInfoKHR binaries = saved_and_loaded(compute_pipeline_from(queries));
    queries.pNext = &binaries;
    queries.stage.module = VK_NULL_HANDLE;
    expect_computed(scene, bound, compute_pipeline_from(queries));

    VkRayTracingPipelineCreateInfoKHR rays = describe_probe();
    rays.pNext = &capturing;
    binaries = saved_and_loaded(ray_pipeline(rays));
    rays.pNext = &binaries;
    for (uint32_t i = 0; i < rays.stageCount; i++)
        ((VkPipelineShaderStageCreateInfo *)rays.pStages)[i].module = VK_NULL_HANDLE;
    expect_probe_runs(ray_pipeline(rays));
}

TEST(an_identifier_finds_a_cached_pipeline_with_ray_queries)
{
    skip_unless(device_has_extension(VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME),
                VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME);
    VkPhysicalDevicePipelineCreationCacheControlFeatures control = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_CREATION_CACHE_CONTROL_FEATURES, NULL, VK_TRUE};
    VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT identifiers = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT, &control, VK_TRUE};
    device_push(&(DeviceOptions){.extensions = EXTENSIONS(VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME),
                                 .features = &identifiers});
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    VkComputePipelineCreateInfo info = describe_queries(bound);

    VkShaderModuleIdentifierEXT of_module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT},
                                of_code = of_module;
    const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                           array_shader().size, array_shader().code};
    DEVICE_FUNCTION(vkGetShaderModuleIdentifierEXT)(device.handle, info.stage.module, &of_module);
    DEVICE_FUNCTION(vkGetShaderModuleCreateInfoIdentifierEXT)(device.handle, &code, &of_code);
    assert_int_equal(of_code.identifierSize, of_module.identifierSize);
    assert_memory_equal(of_code.identifier, of_module.identifier, of_module.identifierSize);

    VkPipelineCache cache;
    CHECK(vkCreatePipelineCache(
        device.handle, &(VkPipelineCacheCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO},
        NULL, &cache));
    OWN(vkDestroyPipelineCache, cache);
    pipeline_of(info.stage, info.layout, cache);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT identifier = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
        of_code.identifierSize, of_code.identifier};
    info.stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, &identifier);
    info.flags = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkPipeline pipeline;
    const VkResult result = vkCreateComputePipelines(device.handle, cache, 1, &info, NULL, &pipeline);
    skip_unless(result != VK_PIPELINE_COMPILE_REQUIRED, "the driver has not cached the pipeline");
    CHECK(result);
    OWN(vkDestroyPipeline, pipeline);
    expect_computed(scene, bound, pipeline);
}
