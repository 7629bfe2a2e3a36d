/* Runs the modules of tests/unit/spirv/assembly/shapes.spvasm, in the scene that frame.spvasm describes. */
#include "support/tlas_array.h"

#include "../unit/spirv/cases.h"

#include <string.h>

static const Case shapes[] = {
#include "shapes.inc"
};

enum {
    TLAS_BINDINGS = 3,
    DESCRIPTORS = 5,
};

/* The frame's buffer. */
typedef struct Exchange {
    VkDeviceAddress address;
    uint32_t one;
    float result;
} Exchange;

typedef struct Frame {
    VkPipelineLayout layout;
    VkDescriptorSet set;
    Buffer exchange;
    VkDeviceAddress address;
} Frame;

static const AccelStruct *tlas_with_triangle_at(uint32_t distance)
{
    const Geometry geometry = triangles(1);
    set_flat_triangle(geometry, 0, vec(0, 0, (float)distance), 1);
    return tlas_of(built(geometry, 0));
}

static Frame frame(void)
{
    const VkDescriptorType tlas_type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, tlas_type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, tlas_type, 2, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {2, tlas_type, 2, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {TLAS_BINDINGS, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    const VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                      NULL, 0, COUNT(bindings), bindings};
    VkDescriptorSetLayout set_layout;
    CHECK(vkCreateDescriptorSetLayout(device.handle, &set_info, NULL, &set_layout));
    OWN(vkDestroyDescriptorSetLayout, set_layout);

    Frame made = {.exchange = buffer_create("exchange", sizeof(Exchange), 0),
                  .address = tlas_with_triangle_at(DESCRIPTORS + 1)->address};
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &set_layout};
    CHECK(vkCreatePipelineLayout(device.handle, &layout, NULL, &made.layout));
    OWN(vkDestroyPipelineLayout, made.layout);

    const VkDescriptorPoolSize sizes[] = {{tlas_type, DESCRIPTORS}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, COUNT(sizes), sizes};
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, VK_NULL_HANDLE,
                                       1, &set_layout};
    CHECK(vkCreateDescriptorPool(device.handle, &pool, NULL, &set.descriptorPool));
    OWN(vkDestroyDescriptorPool, set.descriptorPool);
    CHECK(vkAllocateDescriptorSets(device.handle, &set, &made.set));

    VkAccelerationStructureKHR tlases[DESCRIPTORS];
    for (uint32_t i = 0; i < DESCRIPTORS; i++)
        tlases[i] = tlas_with_triangle_at(i + 1)->handle;
    const VkDescriptorBufferInfo buffer = {made.exchange.handle, made.exchange.offset, made.exchange.size};
    /* The first write rolls over into all the TLAS bindings. */
    const VkWriteDescriptorSet writes[] = {
        tlas_descriptor_write(made.set, 0, DESCRIPTORS, tlases),
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, made.set, TLAS_BINDINGS, 0, 1,
         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL, &buffer, NULL},
    };
    vkUpdateDescriptorSets(device.handle, COUNT(writes), writes, 0, NULL);
    return made;
}

static bool same(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

/* Runs the shapes that need this feature, or none. */
static void expect_shapes(const char *needs, bool irregular)
{
    const Frame scene = frame();
    uint32_t runs = 0;
    for (const Case *shape = shapes; shape < shapes + COUNT(shapes); shape++) {
        if (!same(shape->needs, needs) || shape->irregular != irregular)
            continue;
        context("%s", shape->name);
        VkShaderModule module = shader_module((Shader){shape->words, shape->count * sizeof *shape->words});
        buffer_write(scene.exchange, &(Exchange){scene.address, 1, -1});
        vkCmdBindPipeline(
            commands(), VK_PIPELINE_BIND_POINT_COMPUTE,
            pipeline_of(stage_of(VK_SHADER_STAGE_COMPUTE_BIT, module, NULL), scene.layout, VK_NULL_HANDLE));
        vkCmdBindDescriptorSets(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, scene.layout, 0, 1, &scene.set, 0,
                                NULL);
        vkCmdDispatch(commands(), 1, 1, 1);
        const Exchange *exchange = buffer_read(scene.exchange);
        const float error = exchange->result - shape->result;
        REQUIRE(error > -1e-4f && error < 1e-4f, "the result is %g, not %g", exchange->result, shape->result);
        runs++;
    }
    assert_true(runs > 0);
}

TEST(shapes_for_every_device)
{
    expect_shapes(NULL, false);
}

TEST(shapes_that_validators_reject)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    expect_shapes(NULL, true);
}

TEST(a_non_uniform_index)
{
    push_device_with(NULL, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    expect_shapes("ShaderNonUniform", false);
    if (device.layered && !validation_is_above())
        expect_shapes("ShaderNonUniform", true);
}

TEST(an_address_of_64_bits)
{
    device_push(&(DeviceOptions){.shader_int64 = true});
    skip_unless(device.features.shaderInt64, "the device has no 64-bit integers");
    expect_shapes("Int64", false);
}

TEST(position_fetch)
{
    push_device_with_position_fetch((DeviceOptions){0});
    expect_shapes("RayQueryPositionFetchKHR", false);
}

TEST(micromaps_that_are_declared_and_not_enabled)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    expect_shapes("RayTracingOpacityMicromapEXT", false);
}

TEST(a_compute_shader_whose_module_has_a_ray_stage)
{
    device_push(&(DeviceOptions){.ray_pipelines = true});
    expect_shapes("RayTracingKHR", false);
}
