/* The layer passes through everything but the hidden extensions, and the driver sees no ray tracing. */
#include "support/mock.h"

#include "layer/device/hidden_extensions.h"

#include <stdlib.h>
#include <vulkan/vk_layer.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

typedef struct Capabilities {
    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceVulkan12Properties properties_of_1_2;
    VkPhysicalDeviceFeatures2 features;
    VkPhysicalDeviceVulkan12Features features_of_1_2;
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions;
} Capabilities;

/* The chains are unlinked again, so that two can be compared. */
static void read_capabilities(Capabilities *capabilities)
{
    memset(capabilities, 0, sizeof *capabilities);
    capabilities->properties.sType = FEATURES(PROPERTIES_2);
    capabilities->properties.pNext = &capabilities->properties_of_1_2;
    capabilities->properties_of_1_2.sType = FEATURES(VULKAN_1_2_PROPERTIES);
    capabilities->features.sType = FEATURES(FEATURES_2);
    capabilities->features.pNext = &capabilities->features_of_1_2;
    capabilities->features_of_1_2.sType = FEATURES(VULKAN_1_2_FEATURES);
    capabilities->features_of_1_2.pNext = &capabilities->conditions;
    capabilities->conditions.sType = FEATURES(CONDITIONAL_RENDERING_FEATURES_EXT);
    vkGetPhysicalDeviceProperties2(device.physical, &capabilities->properties);
    vkGetPhysicalDeviceFeatures2(device.physical, &capabilities->features);
    capabilities->properties.pNext = capabilities->features.pNext = capabilities->features_of_1_2.pNext =
        NULL;
}

TEST(the_version_the_limits_and_the_features_are_the_drivers)
{
    const MockDriver future = {.api_version = VK_MAKE_API_VERSION(0, 1, 9, 0)};
    Capabilities drivers, ours;
    push_mock_device(&future, (DeviceOptions){.without_layer = true});
    read_capabilities(&drivers);
    device_pop();
    push_mock_device(&future, (DeviceOptions){0});
    read_capabilities(&ours);

    assert_int_equal(ours.properties.properties.apiVersion, future.api_version);
    const VkPhysicalDeviceLimits *limits = &drivers.properties.properties.limits;
    assert_memory_equal(&ours.properties.properties.limits.maxBoundDescriptorSets,
                        &limits->maxBoundDescriptorSets,
                        offsetof(VkPhysicalDeviceLimits, maxComputeSharedMemorySize) -
                            offsetof(VkPhysicalDeviceLimits, maxBoundDescriptorSets));
    assert_memory_equal(&ours.properties_of_1_2, &drivers.properties_of_1_2,
                        sizeof drivers.properties_of_1_2);
    assert_memory_equal(&ours.features, &drivers.features, sizeof drivers - offsetof(Capabilities, features));
    assert_int_equal(device.limits.maxPerStageDescriptorAccelerationStructures,
                     limits->maxPerStageDescriptorStorageBuffers);
    assert_int_equal(device.limits.maxDescriptorSetUpdateAfterBindAccelerationStructures,
                     drivers.properties_of_1_2.maxDescriptorSetUpdateAfterBindStorageBuffers);
}

/* A loader finds the functions of physical devices that are newer than itself in this way alone. */
TEST(hooks_of_physical_devices_have_their_own_proc_addr)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "the hooks that are in reach are validation's");
    const PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate =
        (PFN_vkNegotiateLoaderLayerInterfaceVersion)library_function(
            (const void *)vkGetDeviceProcAddr(device.handle, "vkCreateAccelerationStructureKHR"),
            "vkNegotiateLoaderLayerInterfaceVersion");
    REQUIRE(negotiate, "the layer does not export its entry point");
    VkNegotiateLayerInterface layer = {.loaderLayerInterfaceVersion = 2};
    CHECK(negotiate(&layer));
    const char *hooked = "vkGetPhysicalDeviceFormatProperties";
    assert_ptr_equal(layer.pfnGetPhysicalDeviceProcAddr(device.instance, hooked),
                     layer.pfnGetInstanceProcAddr(device.instance, hooked));
    assert_null(layer.pfnGetPhysicalDeviceProcAddr(device.instance, "vkGetPhysicalDeviceNothing"));
}

TEST(only_the_named_extensions_are_hidden)
{
    push_mock_device(&(MockDriver){0}, (DeviceOptions){.without_layer = true});
    uint32_t count;
    const VkExtensionProperties *listed = device_extensions(&count);
    static VkExtensionProperties drivers[1024];
    assert_in_range(count, 1, COUNT(drivers));
    memcpy(drivers, listed, count * sizeof *listed);
    device_pop();

    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    assert_true(device_has_extension(FUTURE_EXTENSION));
    for (uint32_t i = 0; i < count; i++) {
        const char *name = drivers[i].extensionName;
        context("%s", name);
        assert_int_equal(device_has_extension(name), !hidden_extension_named(name));
    }
}

TEST(nothing_of_ray_tracing_reaches_the_driver)
{
    skip_unless(!validation_is_beneath(), "validation makes queries of its own");
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    expect_scene(built(terrain(20), 0));
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR pipelines = {
        .sType = FEATURES(RAY_TRACING_PIPELINE_PROPERTIES_KHR)};
    VkPhysicalDeviceIDProperties id = {.sType = FEATURES(ID_PROPERTIES), .pNext = &pipelines};
    VkPhysicalDeviceAccelerationStructurePropertiesKHR accel_structs = {.sType = device.limits.sType,
                                                                        .pNext = &id};
    VkPhysicalDeviceProperties2 all = {.sType = FEATURES(PROPERTIES_2), .pNext = &accel_structs};
    vkGetPhysicalDeviceProperties2(device.physical, &all);
    assert_int_equal(mock.ray_tracing_seen, 0);
    assert_true(all.pNext == &accel_structs && accel_structs.pNext == &id && id.pNext == &pipelines);
    assert_memory_not_equal(id.deviceUUID, (uint8_t[VK_UUID_SIZE]){0}, VK_UUID_SIZE);
}

static void unmap_three_pages(void *pages)
{
    pages_free(pages, 3);
}

/* It lies in read-only memory: first across two pages, and then against one that cannot be read. */
TEST(an_unknown_struct_before_ours_reaches_the_driver_whole)
{
    skip_unless(!getenv("COPPICE_TEST_VALIDATION"), "validation objects to the struct");
    push_mock_device(&(MockDriver){0}, (DeviceOptions){.without_ray_tracing = true});
    static const VkPhysicalDeviceRayQueryFeaturesKHR ours = {FEATURES(RAY_QUERY_FEATURES_KHR), NULL,
                                                             VK_FALSE};
    const size_t page = page_size(), places[] = {page - 32, 2 * page - sizeof(FutureFeatures)};
    for (uint32_t i = 0; i < COUNT(places); i++) {
        char *pages = pages_allocate(3);
        assert_non_null(pages);
        defer(unmap_three_pages, pages);
        FutureFeatures *future = (FutureFeatures *)(pages + places[i]);
        *future = (FutureFeatures){.sType = FUTURE_TYPE, .pNext = &ours};
        for (uint32_t word = 0; word < COUNT(future->words); word++)
            future->words[word] = random_bits();
        assert_true(pages_protect(pages, 2, PAGES_READ_ONLY) &&
                    pages_protect(pages + 2 * page, 1, PAGES_UNREADABLE));

        CHECK(try_second_device(0, NULL, future));
        assert_memory_equal(mock.future.words, future->words, sizeof future->words);
        assert_int_equal(mock.ray_tracing_seen, 0);
    }
}

TEST(a_program_may_enable_descriptor_indexing_because_it_is_listed)
{
    skip_unless_layered();
    const char *name = VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME;
    assert_true(device_has_extension(name));
    const VkPhysicalDeviceVulkan12Features core = {.sType = FEATURES(VULKAN_1_2_FEATURES),
                                                   .descriptorIndexing = VK_TRUE};
    CHECK(try_second_device(1, &name, &core));
}

TEST(a_refused_device_names_the_feature_of_descriptor_indexing)
{
    skip_unless_layered();
    VkPhysicalDeviceVulkan12Features core = {.sType = FEATURES(VULKAN_1_2_FEATURES)};
    vkGetPhysicalDeviceFeatures2(device.physical,
                                 &(VkPhysicalDeviceFeatures2){FEATURES(FEATURES_2), &core, {0}});
    skip_unless(!core.runtimeDescriptorArray, "the driver has descriptor indexing");
    const char *message = save_latest_message();
    core = (VkPhysicalDeviceVulkan12Features){.sType = core.sType, .runtimeDescriptorArray = VK_TRUE};
    assert_int_equal(try_second_device(0, NULL, &core), VK_ERROR_FEATURE_NOT_PRESENT);
    device_take_errors(); /* The call is invalid on purpose. */
    assert_non_null(strstr(message, "runtimeDescriptorArray is not available"));
}

TEST(a_refused_device_names_the_extension)
{
    skip_unless_layered();
    const char *message = save_latest_message();
    const VkPhysicalDeviceOpacityMicromapFeaturesEXT hidden = {
        .sType = FEATURES(OPACITY_MICROMAP_FEATURES_EXT), .micromap = VK_TRUE};
    assert_int_equal(try_second_device(0, NULL, &hidden), VK_ERROR_FEATURE_NOT_PRESENT);
    device_take_errors(); /* The call is invalid on purpose. */
    assert_non_null(strstr(message, VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME));

    const char *name = VK_NV_RAY_TRACING_MOTION_BLUR_EXTENSION_NAME;
    assert_int_equal(try_second_device(1, &name, NULL), VK_ERROR_EXTENSION_NOT_PRESENT);
    device_take_errors();
    assert_non_null(strstr(message, name));
}
