/* Ray queries in the graphics stages. */
#include "support/tlas_array.h"

#include "helpers_frag.h"
#include "stage_frag.h"
#include "stage_geom.h"
#include "stage_mesh.h"
#include "stage_task.h"
#include "stage_tesc.h"
#include "stage_tese.h"
#include "stage_vert.h"

enum {
    /* As in shaders/stage.glsl. */
    SIDE = 16,
    RAY_COUNT = SIDE * SIDE,
    TESSELLATION = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    MESH_SHADING = VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT,
};

typedef struct Draw {
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkPipeline pipeline;
} Draw;

static void destroy_draw(void *object)
{
    const Draw *draw = object;
    vkDestroyPipeline(device.handle, draw->pipeline, NULL);
    vkDestroyFramebuffer(device.handle, draw->framebuffer, NULL);
    vkDestroyRenderPass(device.handle, draw->pass, NULL);
}

/* With no attachments. Its dependency is all that orders the build before the rays. */
static Draw *create_pass(void)
{
    Draw *draw = allocate(1, sizeof *draw);
    defer(destroy_draw, draw);
    const VkSubpassDependency after_builds = {
        .srcSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
        .srcAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
        .dstStageMask = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
        .dstAccessMask = VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR,
    };
    const VkRenderPassCreateInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){0},
        .dependencyCount = 1,
        .pDependencies = &after_builds,
    };
    CHECK(vkCreateRenderPass(device.handle, &pass, NULL, &draw->pass));
    const VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = draw->pass,
                                                 .width = SIDE,
                                                 .height = SIDE,
                                                 .layers = 1};
    CHECK(vkCreateFramebuffer(device.handle, &framebuffer, NULL, &draw->framebuffer));
    return draw;
}

/* The stages that `tracing` can't do without. */
static uint32_t describe_stages(VkShaderStageFlagBits tracing, Shader fragment,
                                VkPipelineShaderStageCreateInfo *stages)
{
    static const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}};
    const VkDeviceAddress one = buffer_with_data("one", &(float){1}, sizeof(float), 0).address;
    const uint32_t constants[] = {VK_TRUE, (uint32_t)one, (uint32_t)(one >> 32)};
    const VkSpecializationInfo traces = {COUNT(entries), entries, sizeof constants,
                                         duplicate(constants, sizeof constants)};

    /* In the order of the stages' bits, among which is that of compute. */
    const Shader shaders[] = {SHADER(stage_vert), SHADER(stage_tesc), SHADER(stage_tese),
                              SHADER(stage_geom), fragment,           {0},
                              SHADER(stage_task), SHADER(stage_mesh)};
    const uint32_t first =
        (tracing & MESH_SHADING) ? VK_SHADER_STAGE_MESH_BIT_EXT : VK_SHADER_STAGE_VERTEX_BIT;
    const uint32_t needed = first | tracing | ((tracing & TESSELLATION) ? TESSELLATION : 0);
    uint32_t count = 0;
    for (uint32_t i = 0; i < COUNT(shaders); i++)
        if ((needed >> i) & 1)
            stages[count++] = (VkPipelineShaderStageCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = 1u << i,
                .module = shader_module(shaders[i]),
                .pName = "main",
                .pSpecializationInfo = ((tracing >> i) & 1) ? duplicate(&traces, sizeof traces) : NULL,
            };
    return count;
}

static void create_pipeline(Draw *draw, VkShaderStageFlagBits tracing, Shader fragment)
{
    VkPipelineShaderStageCreateInfo stages[5];
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = describe_stages(tracing, fragment, stages),
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = (tracing & TESSELLATION) ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                     : VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
            },
        .pTessellationState =
            &(VkPipelineTessellationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
                .patchControlPoints = 1,
            },
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                .viewportCount = 1,
                .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                .scissorCount = 1,
                .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}},
            },
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                .lineWidth = 1,
            },
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
            },
        .layout = trace_pipeline_layout(),
        .renderPass = draw->pass,
    };
    CHECK(vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &info, NULL, &draw->pipeline));
}

/* Rebuilds the TLAS, and draws a point, or runs a task or mesh invocation, for each ray. */
static const Result *draw_rays(AccelStruct *tlas, const Ray *rays, VkShaderStageFlagBits tracing,
                               Shader fragment)
{
    skip_unless(device.features.vertexPipelineStoresAndAtomics && device.features.fragmentStoresAndAtomics,
                "graphics stages can't store");
    Draw *draw = create_pass();
    create_pipeline(draw, tracing, fragment);
    const Trace prepared = trace_prepare(RAY_COUNT, rays);
    const VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = draw->pass,
        .framebuffer = draw->framebuffer,
        .renderArea.extent = {SIDE, SIDE},
    };
    record_builds(commands(), 1, (Build[]){plan_build(tlas)});
    vkCmdBeginRenderPass(commands(), &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, draw->pipeline);
    trace_bind(commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, &prepared, tlas);
    if (tracing & MESH_SHADING)
        DEVICE_FUNCTION(vkCmdDrawMeshTasksEXT)(commands(), RAY_COUNT / SIDE, 1, 1);
    else
        vkCmdDraw(commands(), RAY_COUNT, 1, 0, 0);
    vkCmdEndRenderPass(commands());
    return trace_collect(&prepared);
}

static void expect_stage(VkShaderStageFlagBits stage)
{
    const Geometry placed = scattered_instances(6, built(terrain(200), 0));
    placed.instances[0].blas = built(scattered_aabbs(30), 0);
    AccelStruct *tlas = built(placed, 0);
    const Ray *rays = sample_rays(tlas, RAY_COUNT);
    assert_true(expect_results(tlas, RAY_COUNT, rays, draw_rays(tlas, rays, stage, SHADER(stage_frag))) >
                RAY_COUNT / 4);
}

TEST(vertex)
{
    expect_stage(VK_SHADER_STAGE_VERTEX_BIT);
}

TEST(tessellation_control)
{
    skip_unless(device.features.tessellationShader, "the device has no tessellation");
    expect_stage(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
}

TEST(tessellation_evaluation)
{
    skip_unless(device.features.tessellationShader, "the device has no tessellation");
    expect_stage(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
}

TEST(geometry)
{
    skip_unless(device.features.geometryShader, "the device has no geometry shaders");
    expect_stage(VK_SHADER_STAGE_GEOMETRY_BIT);
}

TEST(fragment)
{
    expect_stage(VK_SHADER_STAGE_FRAGMENT_BIT);
}

static void push_device_with_mesh_shading(void)
{
    VkPhysicalDeviceMeshShaderFeaturesEXT *features = allocate(1, sizeof *features);
    *features = (VkPhysicalDeviceMeshShaderFeaturesEXT){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
        .taskShader = VK_TRUE,
        .meshShader = VK_TRUE};
    device_push(
        &(DeviceOptions){.extensions = EXTENSIONS(VK_EXT_MESH_SHADER_EXTENSION_NAME), .features = features});
}

TEST(task_shader)
{
    push_device_with_mesh_shading();
    expect_stage(VK_SHADER_STAGE_TASK_BIT_EXT);
}

TEST(mesh_shader)
{
    push_device_with_mesh_shading();
    expect_stage(VK_SHADER_STAGE_MESH_BIT_EXT);
}

/* The plane z = 100 + x / 2 + y / 4, seen by shaders/helpers.frag. */
static const Result *draw_slope(void)
{
    const Geometry slope = triangles(1);
    set_triangle(slope, 0, vec(-8, -8, 94), vec(64, -8, 130), vec(-8, 64, 112));
    return draw_rays(tlas_of(built(slope, 0)), allocate(RAY_COUNT, sizeof(Ray)), VK_SHADER_STAGE_FRAGMENT_BIT,
                     SHADER(helpers_frag));
}

TEST(helper_invocations_do_not_disturb_covered_pixels)
{
    const Result *results = draw_slope();
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            assert_float_equal(results[y * SIDE + x].committed.t, 100.375f + (float)x / 2 + (float)y / 4,
                               1e-3f);
}

TEST(helper_invocations_trace_for_derivatives)
{
    const Result *results = draw_slope();
    skip_unless(results[0].committed.front_or_opaque,
                "the driver's helper invocations can't read through addresses");
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        assert_float_equal(results[i].committed.u, 0.5f, 1e-3f);
        assert_float_equal(results[i].committed.v, 0.25f, 1e-3f);
    }
}
