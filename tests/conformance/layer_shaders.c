/* Every way to pass a shader to Vulkan. */
#include "support/mock.h"

#include "layer_array_vert.h"

static VkShaderModuleCreateInfo code_of(Shader shader)
{
    return (VkShaderModuleCreateInfo){VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, shader.size,
                                      shader.code};
}

static void push_device_with_libraries(void)
{
    push_device_with(
        EXTENSIONS(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME),
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT);
}

TEST(code_inline_in_a_compute_pipeline)
{
    push_device_with_libraries();
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    const VkShaderModuleCreateInfo code = code_of(array_shader());
    expect_computed(scene, bound,
                    pipeline_of(stage_of(VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, &code), bound.layout,
                                VK_NULL_HANDLE));
    assert_ptr_equal(code.pCode, array_shader().code);
}

/* The mock has the function, so the extension is not enabled, and validation would object. */
TEST(code_inline_in_an_execution_graph)
{
    skip_unless(!validation_is_above() && !validation_is_beneath(),
                "validation does not see the mock's execution graphs");
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    const VkShaderModuleCreateInfo code = code_of(array_shader());
    const VkPipelineShaderStageCreateInfo stage =
        stage_of(VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, &code);
    const VkExecutionGraphPipelineCreateInfoAMDX info = {
        VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX, .stageCount = 1, .pStages = &stage};
    VkPipeline graph;
    CHECK(DEVICE_FUNCTION(vkCreateExecutionGraphPipelinesAMDX)(device.handle, VK_NULL_HANDLE, 1, &info, NULL,
                                                               &graph));
    assert_int_equal(mock.graph_nodes, 1);
    assert_int_equal(mock.ray_tracing_seen, 0);
}

TEST(a_pipeline_cache_saved_and_loaded)
{
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    for (int round = 0; round < 2; round++) {
        VkPipelineCache cache;
        CHECK(vkCreatePipelineCache(device.handle, &info, NULL, &cache));
        OWN(vkDestroyPipelineCache, cache);
        VkShaderModule module = shader_module(array_shader());
        expect_computed(
            scene, bound,
            pipeline_of(stage_of(VK_SHADER_STAGE_COMPUTE_BIT, module, NULL), bound.layout, cache));

        CHECK(vkGetPipelineCacheData(device.handle, cache, &info.initialDataSize, NULL));
        void *data = allocate(1, info.initialDataSize);
        CHECK(vkGetPipelineCacheData(device.handle, cache, &info.initialDataSize, data));
        info.pInitialData = data;
    }
}

/* With no attachments, and after builds. */
static VkRenderPass empty_pass(void)
{
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){0},
        .dependencyCount = 1,
        .pDependencies = &(VkSubpassDependency){VK_SUBPASS_EXTERNAL, 0,
                                                VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
                                                VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
                                                VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
                                                VK_ACCESS_SHADER_READ_BIT, 0},
    };
    VkRenderPass pass;
    CHECK(vkCreateRenderPass(device.handle, &info, NULL, &pass));
    OWN(vkDestroyRenderPass, pass);
    return pass;
}

/* Points that go no further than the vertex shader. */
static VkPipeline point_pipeline(VkGraphicsPipelineCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    info.pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    info.pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO};
    info.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = VK_TRUE,
        .lineWidth = 1};
    info.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    OWN(vkDestroyPipeline, pipeline);
    return pipeline;
}

static void expect_drawn(const TlasArray *scene, Binding bound, VkRenderPass pass, VkPipeline pipeline)
{
    const VkFramebufferCreateInfo frame = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = pass,
                                           .width = 1,
                                           .height = 1,
                                           .layers = 1};
    VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = pass, .renderArea.extent = {1, 1}};
    CHECK(vkCreateFramebuffer(device.handle, &frame, NULL, &begin.framebuffer));
    OWN(vkDestroyFramebuffer, begin.framebuffer);
    vkCmdBeginRenderPass(commands(), &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    bind_sets(VK_PIPELINE_BIND_POINT_GRAPHICS, scene, bound);
    for (uint32_t i = 0; i < TLAS_COUNT; i++)
        vkCmdDraw(commands(), 1, 1, 0, i);
    vkCmdEndRenderPass(commands());
    EXPECT_TLAS_HITS(scene, 0, 1, 2);
}

TEST(code_inline_in_a_pipeline_library)
{
    push_device_with_libraries();
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    const VkShaderModuleCreateInfo code = code_of(SHADER(layer_array_vert));
    const VkPipelineShaderStageCreateInfo stage = stage_of(VK_SHADER_STAGE_VERTEX_BIT, VK_NULL_HANDLE, &code);
    const VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        .flags = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                 VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
    };
    VkRenderPass pass = empty_pass();
    VkPipeline library =
        point_pipeline((VkGraphicsPipelineCreateInfo){.pNext = &parts,
                                                      .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                                      .stageCount = 1,
                                                      .pStages = &stage,
                                                      .layout = bound.layout,
                                                      .renderPass = pass});
    const VkGraphicsPipelineLibraryCreateInfoEXT input = {
        parts.sType, NULL, VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT};
    const VkPipeline libraries[] = {
        library, point_pipeline((VkGraphicsPipelineCreateInfo){.pNext = &input,
                                                               .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR})};
    const VkPipelineLibraryCreateInfoKHR link = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                                 COUNT(libraries), libraries};
    expect_drawn(scene, bound, pass,
                 point_pipeline((VkGraphicsPipelineCreateInfo){
                     .pNext = &link, .layout = bound.layout, .renderPass = pass}));
}

TEST(a_shader_object_and_its_binary)
{
    push_device_with_shader_objects();
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    VkShaderCreateInfoEXT info = shader_object_info(array_shader(), bound);
    for (int round = 0; round < 2; round++) {
        VkShaderEXT shader;
        buffer_poison(scene->trace.reports);
        bind_shader_object(&info, &shader);
        bind_sets(VK_PIPELINE_BIND_POINT_COMPUTE, scene, bound);
        dispatch_rays();
        EXPECT_TLAS_HITS(scene, 0, 1, 2);
        use_binary_of(shader, &info);
    }

    /* What is left without the layer's tag is a binary that the driver would take. */
    skip_unless_layered();
    info.pCode = (const char *)info.pCode + 16;
    info.codeSize -= 16;
    const VkShaderCreateInfoEXT infos[] = {shader_object_info(array_shader(), bound), info};
    VkShaderEXT shaders[COUNT(infos)];
    assert_int_equal(DEVICE_FUNCTION(vkCreateShadersEXT)(device.handle, COUNT(infos), infos, NULL, shaders),
                     VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT);
    OWN(DEVICE_FUNCTION(vkDestroyShaderEXT), shaders[0]);
    assert_non_null(shaders[0]);
    assert_null(shaders[1]);
}
