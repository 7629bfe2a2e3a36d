/* When the layer acts, what it hides, and its settings. */
#include "os/shared_library.h"
#include "support/out_of_memory_layer.h"
#include "support/ray_pipeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rays_launch.h"

#define OUR_LAYER "VK_LAYER_COPPICE_ray_tracing"
#define FORCE "VK_COPPICE_RAY_TRACING_FORCE"

static bool we_are_a_tool(VkPhysicalDevice physical)
{
    VkPhysicalDeviceToolProperties tools[8];
    for (uint32_t i = 0; i < COUNT(tools); i++)
        tools[i] =
            (VkPhysicalDeviceToolProperties){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
    uint32_t count = COUNT(tools);
    CHECK(vkGetPhysicalDeviceToolProperties(physical, &count, tools));
    while (count--)
        if (!strcmp(tools[count].name, "Coppice"))
            return true;
    return false;
}

TEST(unsupported_extensions_are_hidden)
{
    skip_unless_layered();
    static const char *const hidden[] = {"VK_NV_ray_tracing_motion_blur", "VK_HUAWEI_invocation_mask",
                                         "VK_EXT_opacity_micromap"};
    for (uint32_t i = 0; i < COUNT(hidden); i++)
        REQUIRE(!device_has_extension(hidden[i]), "%s is listed", hidden[i]);
    VkPhysicalDeviceOpacityMicromapFeaturesEXT micromaps = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_EXT, .micromap = VK_TRUE};
    device_get_features(&micromaps);
    assert_false(micromaps.micromap);
}

TEST(invocation_reordering_and_validation_are_offered)
{
    skip_unless_layered();
    skip_unless(!validation_is_above() || validation_knows(333), "validation predates these structs");
    VkPhysicalDeviceRayTracingValidationFeaturesNV validation = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_VALIDATION_FEATURES_NV};
    VkPhysicalDeviceRayTracingInvocationReorderFeaturesNV nv = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_FEATURES_NV, &validation, VK_FALSE};
    VkPhysicalDeviceRayTracingInvocationReorderFeaturesEXT ext = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_FEATURES_EXT, &nv, VK_FALSE};
    device_get_features(&ext);
    assert_true(ext.rayTracingInvocationReorder && nv.rayTracingInvocationReorder &&
                validation.rayTracingValidation);

    VkPhysicalDeviceRayTracingInvocationReorderPropertiesNV nv_limits = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_PROPERTIES_NV, NULL,
        VK_RAY_TRACING_INVOCATION_REORDER_MODE_REORDER_NV};
    VkPhysicalDeviceRayTracingInvocationReorderPropertiesEXT limits = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_PROPERTIES_EXT, &nv_limits,
        VK_RAY_TRACING_INVOCATION_REORDER_MODE_REORDER_NV, 0};
    device_get_properties(&limits);
    assert_int_equal(nv_limits.rayTracingInvocationReorderReorderingHint,
                     VK_RAY_TRACING_INVOCATION_REORDER_MODE_NONE_NV);
    assert_int_equal(limits.rayTracingInvocationReorderReorderingHint,
                     VK_RAY_TRACING_INVOCATION_REORDER_MODE_NONE_NV);
    assert_int_equal(limits.maxShaderBindingTableRecordIndex, UINT32_MAX);

    device_push(&(DeviceOptions){.extensions = EXTENSIONS(VK_NV_RAY_TRACING_VALIDATION_EXTENSION_NAME),
                                 .features = &validation,
                                 .ray_pipelines = true});
    assert_true(device.has_ext_reorder);
}

TEST(each_extension_is_listed_once_and_a_short_list_is_incomplete)
{
    uint32_t count = 0;
    CHECK(vkEnumerateDeviceExtensionProperties(device.physical, NULL, &count, NULL));
    VkExtensionProperties *all = allocate(count, sizeof *all);
    uint32_t fewer = count - 1;
    assert_int_equal(vkEnumerateDeviceExtensionProperties(device.physical, NULL, &fewer, all), VK_INCOMPLETE);
    assert_string_equal(all[count - 1].extensionName, "");
    CHECK(vkEnumerateDeviceExtensionProperties(device.physical, NULL, &count, all));
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            assert_string_not_equal(all[i].extensionName, all[j].extensionName);
}

TEST(unless_forced_the_layer_passes_through_to_native_ray_queries)
{
    skip_unless_layered();
    device_push(&(DeviceOptions){.without_layer = true});
    const bool native = device_has_extension(VK_KHR_RAY_QUERY_EXTENSION_NAME);
    const bool pipelines = device_has_extension(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
    device_pop();

    set_variable(FORCE, "false");
    VkPhysicalDevice first = device.physical;
    device_push(&(DeviceOptions){0});
    assert_int_equal(we_are_a_tool(device.physical), !native);
    assert_int_equal(device_has_extension(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME), !native || pipelines);
    /* The instance that was made before keeps its own settings. */
    assert_true(we_are_a_tool(first));
}

static bool is_in_the_layer(VkDevice handle, const char *name)
{
    const PFN_vkVoidFunction function = vkGetDeviceProcAddr(handle, name);
    return strstr(os_shared_library_path((const void *)function), "VkLayer_coppice");
}

TEST(a_second_device_without_ray_tracing_is_not_intercepted)
{
    skip_unless_layered();
    skip_unless(is_in_the_layer(device.handle, "vkCmdPipelineBarrier"), "another layer is above ours");
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, device.queue_family, 1, &(float){1}};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue};
    VkDevice second;
    CHECK(vkCreateDevice(device.physical, &info, NULL, &second));
    static const char *const names[] = {"vkCmdPipelineBarrier", "vkCmdPushConstants", "vkCreateShaderModule",
                                        "vkUpdateDescriptorSets", "vkCreateAccelerationStructureKHR"};
    for (uint32_t i = 0; i < COUNT(names); i++)
        REQUIRE(!is_in_the_layer(second, names[i]), "%s is intercepted", names[i]);
    vkDestroyDevice(second, NULL);
    expect_scene(built(scattered_triangles(20), 0));
}

TEST(a_device_with_ray_queries_alone_pays_nothing_for_ray_pipelines)
{
    skip_unless_layered();
    skip_unless(is_in_the_layer(device.handle, "vkCmdPipelineBarrier"), "another layer is above ours");
    static const char *const names[] = {"vkCmdBindDescriptorSets", "vkCreatePipelineLayout",
                                        "vkDestroyPipeline", "vkDestroyShaderModule", "vkCmdTraceRaysKHR"};
    for (uint32_t i = 0; i < COUNT(names); i++)
        REQUIRE(!is_in_the_layer(device.handle, names[i]), "%s is intercepted", names[i]);
}

TEST(with_an_allocator_kernels_are_compiled_on_first_use)
{
    skip_unless_layered();
    const long before = oom.pipelines_made;
    device_push(&(DeviceOptions){.count_allocations = true});
    assert_int_equal(oom.pipelines_made, before);
    const AccelStruct *small = built(scattered_triangles(20), 0);
    const long for_a_build = oom.pipelines_made;
    assert_true(for_a_build > before);
    built(scattered_triangles(20), 0);
    assert_int_equal(oom.pipelines_made, for_a_build);
    record_serialize(commands(), small, buffer_create("serialized", small->storage.size + 4096, 0));
    assert_true(oom.pipelines_made > for_a_build);
    submit();
}

TEST(an_application_of_each_version_works_beside_another_instance)
{
    const AccelStruct *outer = built(scattered_triangles(20), 0);
    static const uint32_t versions[] = {VK_API_VERSION_1_1, VK_API_VERSION_1_2,
                                        VK_MAKE_API_VERSION(0, 1, 4, 0)};
    for (uint32_t i = 0; i < COUNT(versions); i++) {
        context("Vulkan 1.%u", VK_API_VERSION_MINOR(versions[i]));
        device_push(&(DeviceOptions){.api_version = versions[i]});
        expect_scene(built(scattered_triangles(20), 0));
        device_pop();
    }
    expect_scene(outer);
}

static void push_device_with_setting(const char *key, const char *value, const void *chain,
                                     bool ray_pipelines)
{
    const VkLayerSettingEXT setting = {OUR_LAYER, key, VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &value};
    const VkLayerSettingsCreateInfoEXT info = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, chain, 1,
                                               &setting};
    device_push(&(DeviceOptions){.instance_chain = &info, .ray_pipelines = ray_pipelines});
    if (!validation_knows(272)) /* which brought VK_EXT_layer_settings */
        device_take_errors();
}

TEST(an_unknown_value_reaches_the_messenger_with_the_valid_ones)
{
    skip_unless_layered();
    const VkDebugUtilsMessengerCreateInfoEXT saver = message_saver();
    push_device_with_setting("log_level", "loud", &saver, false);
    assert_non_null(strstr(saver.pUserData, "\"loud\": use error, warning or info"));
}

TEST(a_host_command_fails_with_a_debug_message)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    const char *message = save_latest_message();
    const VkCopyAccelerationStructureInfoKHR copy = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR};
    const VkResult result =
        DEVICE_FUNCTION(vkCopyAccelerationStructureKHR)(device.handle, VK_NULL_HANDLE, &copy);
    assert_int_equal(result, VK_ERROR_FEATURE_NOT_PRESENT);
    assert_non_null(strstr(message, "accelerationStructureHostCommands"));
}

TEST(a_truncated_module_is_refused_with_the_cause)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    const char *message = save_latest_message();
    const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                           array_shader().size - 2 * sizeof(uint32_t), array_shader().code};
    VkShaderModule module;
    assert_int_equal(vkCreateShaderModule(device.handle, &code, NULL, &module), VK_ERROR_INVALID_SHADER_NV);
    assert_non_null(strstr(message, "ends inside a function"));

    /* A refusal never reaches the driver, so it needs no feature and no layout. */
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, &code)};
    VkPipeline pipeline = (VkPipeline)1;
    assert_int_equal(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
                     VK_ERROR_INVALID_SHADER_NV);
    assert_null(pipeline);
}

TEST(shaders_are_dumped_before_and_after_lowering_and_linking)
{
    skip_unless_layered();
    const char *folder = temporary_folder();
    push_device_with_setting("shader_dump", folder, NULL, true);
    shader_module(array_shader());
    ray_pipeline(describe_pipeline(0, 1, &(Group){.raygen = STAGE(count_rgen)}));

    assert_int_equal(count_files(folder, ".linked.spv", NULL), 1);
    assert_int_equal(count_files(folder, ".lowered.spv", NULL), 2);
    assert_int_equal(count_files(folder, ".spv", NULL), 1 + 2 + 2);
}
