/* Commands on acceleration structures leave the application's state as it was, and ignore conditional
 * rendering. */
#include "support/mock.h"

#include "layer_address_comp.h"

#include <stdlib.h>

static void push(Binding bound, uint32_t slot, uint32_t count, const VkDeviceAddress *addresses)
{
    vkCmdPushConstants(commands(), bound.layout, VK_SHADER_STAGE_COMPUTE_BIT, slot * sizeof *addresses,
                       count * sizeof *addresses, addresses);
}

/* Leaves TLASes 2, 0 and 1 in the slots that layer_address.comp reads, by pushes that overlap. */
static void push_addresses(const TlasArray *scene, Binding bound)
{
    VkDeviceAddress all[PUSH_SIZE / sizeof(VkDeviceAddress)];
    for (uint32_t i = 0; i < COUNT(all); i++)
        all[i] = scene->tlases[0]->address;
    push(bound, 0, COUNT(all), all);
    push(bound, 15, 1, &scene->tlases[2]->address);
    push(bound, 0, 1, &scene->tlases[2]->address);
    push(bound, 15, 1, &scene->tlases[1]->address);
}

/* One of each command that the layer turns into dispatches. */
static void record_every_command(const TlasArray *scene)
{
    const Build planned = plan_build(describe(0, 1, (Geometry[]){scattered_triangles(5)}));
    record_builds(commands(), 1, &planned);
    const AccelStruct *tlas = scene->tlases[0];
    record_copy(commands(), tlas, create_like(tlas, tlas->storage.size),
                VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    record_serialize(commands(), tlas, buffer_create("serialized", tlas->storage.size + 4096, 0));

    const VkQueryType type = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR;
    VkQueryPool pool = query_pool(type, 1);
    vkCmdResetQueryPool(commands(), pool, 0, 1);
    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), 1, &tlas->handle, type, pool, 0);
}

TEST(the_pipeline_and_the_push_constants_are_restored)
{
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    bind_shader(SHADER(layer_address_comp), scene, bound);
    push_addresses(scene, bound);
    record_every_command(scene);
    dispatch_rays();
    EXPECT_TLAS_HITS(scene, 2, 0, 1);
}

TEST(descriptor_sets_are_preserved)
{
    const TlasArray *scene = build_tlas_array();
    bind_shader(array_shader(), scene, written_binding(scene));
    record_every_command(scene);
    dispatch_rays();
    EXPECT_TLAS_HITS(scene, 0, 1, 2);
}

TEST(a_shader_object_is_restored)
{
    push_device_with_shader_objects();
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    bind_shader(array_shader(), scene, bound);
    const VkShaderCreateInfoEXT info = shader_object_info(SHADER(layer_address_comp), bound);
    bind_shader_object(&info, &(VkShaderEXT){0});
    push_addresses(scene, bound);
    record_every_command(scene);
    dispatch_rays();
    EXPECT_TLAS_HITS(scene, 2, 0, 1);
}

TEST(push_constants_of_maintenance6_are_restored)
{
    push_device_with(EXTENSIONS(VK_KHR_MAINTENANCE_6_EXTENSION_NAME),
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR);
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    bind_shader(SHADER(layer_address_comp), scene, bound);
    push_addresses(scene, bound);
    const VkPushConstantsInfoKHR info = {VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO_KHR,
                                         NULL,
                                         bound.layout,
                                         VK_SHADER_STAGE_COMPUTE_BIT,
                                         0,
                                         sizeof(VkDeviceAddress),
                                         &scene->tlases[1]->address};
    DEVICE_FUNCTION(vkCmdPushConstants2KHR)(commands(), &info);
    record_every_command(scene);
    dispatch_rays();
    EXPECT_TLAS_HITS(scene, 1, 0, 1);
}

TEST(a_build_ignores_conditional_rendering_and_leaves_it_active)
{
    push_device_with_conditions((DeviceOptions){0});
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    AccelStruct *blas = describe(0, 1, (Geometry[]){scattered_triangles(20)});
    const Build planned = plan_build(blas);
    buffer_write(scene->trace.reports, allocate(1, scene->trace.reports.size));

    bind_shader(array_shader(), scene, bound);
    begin_false_condition(commands());
    record_builds(commands(), 1, &planned);
    dispatch_rays();
    DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands());
    EXPECT_TLAS_HITS(scene, NO_TLAS, NO_TLAS, NO_TLAS);
    expect_scene(blas);
}

TEST(a_secondary_command_buffer_builds_during_its_own_conditional_rendering)
{
    push_device_with_conditions((DeviceOptions){0});
    AccelStruct *blas = describe(0, 1, (Geometry[]){scattered_triangles(20)});
    const Build planned = plan_build(blas);
    const AccelStruct *clone = create_like(blas, blas->storage.size);
    VkCommandBuffer secondary = begin_commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    begin_false_condition(secondary);
    record_builds(secondary, 1, &planned);
    accel_struct_barrier(secondary);
    record_copy(secondary, blas, clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(secondary);
    CHECK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(commands(), 1, &secondary);
    submit();
    expect_scene(clone);
}

static void push_device_with_inherited_conditions(void)
{
    push_device_with_conditions((DeviceOptions){0});
    VkPhysicalDeviceConditionalRenderingFeaturesEXT *features = device.options.features;
    if (features->inheritedConditionalRendering)
        return;
    skip_unless(device.properties.vendorID == VK_VENDOR_ID_MESA && !getenv("COPPICE_TEST_VALIDATION"),
                "the driver lacks inheritedConditionalRendering");
    features->inheritedConditionalRendering = VK_TRUE;
    push_mock_device(&(MockDriver){.inherits_conditions = true},
                     (DeviceOptions){.extensions = EXTENSIONS(VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME),
                                     .features = features});
}

static VkCommandBuffer begin_inheriting(void)
{
    const VkCommandBufferInheritanceConditionalRenderingInfoEXT inherit = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT, NULL, VK_TRUE};
    return begin_secondary(&inherit);
}

TEST(a_build_ignores_inherited_conditional_rendering_and_leaves_it_active)
{
    push_device_with_inherited_conditions();
    VkCommandBuffer secondary = begin_inheriting();
    const TlasArray *scene = build_tlas_array();
    const Binding bound = written_binding(scene);
    AccelStruct *blas = describe(0, 1, (Geometry[]){scattered_triangles(20)});
    record_builds(secondary, 1, (Build[]){plan_build(blas)});
    CHECK(vkEndCommandBuffer(secondary));
    buffer_write(scene->trace.reports, allocate(1, scene->trace.reports.size));

    begin_false_condition(commands());
    vkCmdExecuteCommands(commands(), 1, &secondary);
    bind_shader(array_shader(), scene, bound);
    dispatch_rays();
    DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands());
    EXPECT_TLAS_HITS(scene, NO_TLAS, NO_TLAS, NO_TLAS);
    expect_scene(blas);
}

TEST(builds_and_dispatches_under_inherited_conditional_rendering_log_one_warning)
{
    skip_unless_layered();
    push_device_with_inherited_conditions();
    const uint32_t *lines = count_error_lines();
    const TlasArray *scene = build_tlas_array();
    const VkPipelineShaderStageCreateInfo stage =
        stage_of(VK_SHADER_STAGE_COMPUTE_BIT, shader_module(array_shader()), NULL);
    VkPipeline pipeline = pipeline_of(stage, written_binding(scene).layout, VK_NULL_HANDLE);
    const VkCommandBuffer secondaries[] = {begin_inheriting(), begin_inheriting()};
    for (uint32_t i = 0; i < COUNT(secondaries); i++) {
        vkCmdBindPipeline(secondaries[i], VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        record_builds(secondaries[i], 1, (Build[]){plan_build(describe(0, 1, (Geometry[]){terrain(2)}))});
        CHECK(vkEndCommandBuffer(secondaries[i]));
    }
    begin_false_condition(commands());
    vkCmdExecuteCommands(commands(), COUNT(secondaries), secondaries);
    DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT)(commands());
    assert_int_equal(*lines, 1);
    submit();
}
