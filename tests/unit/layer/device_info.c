/* What the driver is asked for, on one that has structures and ray pipelines but no queries, as NVIDIA's
 * has on an H100. The application's chains are static constants, so writing to one would crash. */
#include "unit.h"

#include "layer/device_info.h"

#include <stdlib.h>
#include <string.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static Instance instance = {.messengers_lock = PTHREAD_MUTEX_INITIALIZER,
                            .physical_devices_lock = PTHREAD_MUTEX_INITIALIZER};
static PhysicalDevice *physical;
static Arena arena;
static VkDeviceCreateInfo info;
static Enabled enabled;

static int make_device(void **state)
{
    static const VkExtensionProperties extensions[] = {
        {"VK_KHR_acceleration_structure", 1},   {"VK_KHR_ray_tracing_pipeline", 1},
        {"VK_KHR_deferred_host_operations", 1}, {"VK_KHR_buffer_device_address", 1},
        {"VK_EXT_descriptor_indexing", 1},      {"VK_KHR_swapchain", 1},
    };
    (void)state;
    physical = calloc(1, sizeof *physical + sizeof extensions);
    if (!physical)
        return -1;
    physical->instance = &instance;
    physical->taken_over = true;
    physical->api_version = VK_API_VERSION_1_3;
    physical->features.shaderStorageBufferArrayDynamicIndexing = VK_TRUE;
    physical->address_features.sType = FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES);
    physical->indexing_features.sType = FEATURES(DESCRIPTOR_INDEXING_FEATURES);
    physical->indexing_features.shaderStorageBufferArrayNonUniformIndexing = VK_TRUE;
    physical->indexing_features.descriptorBindingStorageBufferUpdateAfterBind = VK_TRUE;
    physical->extension_count = COUNT_OF(extensions);
    memcpy(physical->extensions, extensions, sizeof extensions);
    arena_begin(&arena, &instance.allocator);
    return 0;
}

static int free_device(void **state)
{
    (void)state;
    arena_end(&arena);
    free(physical);
    return 0;
}

static VkResult ask(const void *chain, uint32_t count, const char *const *names)
{
    info = (VkDeviceCreateInfo){
        .pNext = chain, .enabledExtensionCount = count, .ppEnabledExtensionNames = names};
    return device_info_translate(&arena, physical, &info, &enabled);
}

static const char *const usual[] = {"VK_KHR_ray_query", "VK_KHR_acceleration_structure", "VK_KHR_ray_query",
                                    "VK_KHR_deferred_host_operations"};

static void what_would_pass_us_is_hidden(void **state)
{
    (void)state;
    static const char *const hidden[] = {"VK_KHR_ray_tracing_pipeline",      "VK_NV_ray_tracing_motion_blur",
                                         "VK_EXT_opacity_micromap",          "VK_EXT_descriptor_buffer",
                                         "VK_NV_command_buffer_inheritance", "VK_EXT_not_yet_written"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        assert_int_equal(extension_source(physical, hidden[i]), EXTENSION_ABSENT);
    assert_int_equal(extension_source(physical, "VK_KHR_swapchain"), EXTENSION_FROM_BELOW);
    assert_int_equal(extension_source(physical, "VK_KHR_pipeline_library"), EXTENSION_FROM_BELOW);
    assert_int_equal(ask(NULL, 1, hidden), VK_ERROR_EXTENSION_NOT_PRESENT);
}

static void our_features_become_those_that_we_need(void **state)
{
    (void)state;
    static const VkPhysicalDeviceVulkan13Features last = {.sType = FEATURES(VULKAN_1_3_FEATURES)};
    static const VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        .sType = FEATURES(RAY_TRACING_PIPELINE_FEATURES_KHR), .pNext = (void *)&last};
    static const VkPhysicalDeviceVulkan12Features core = {
        .sType = FEATURES(VULKAN_1_2_FEATURES), .pNext = (void *)&pipelines, .timelineSemaphore = VK_TRUE};
    static const VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR),
        .pNext = (void *)&core,
        .descriptorBindingAccelerationStructureUpdateAfterBind = VK_TRUE};
    static const VkPhysicalDeviceFeatures2 first = {.sType = FEATURES(FEATURES_2),
                                                    .pNext = (void *)&structures};

    assert_int_equal(ask(&first, COUNT_OF(usual), usual), VK_SUCCESS);
    assert_true(enabled.ray_tracing);
    assert_false(enabled.our_deferred_operations);
    assert_int_equal(info.enabledExtensionCount, 1);
    assert_null(info.pEnabledFeatures);
    const VkPhysicalDeviceFeatures2 *sent_first = info.pNext;
    assert_true(sent_first->features.shaderStorageBufferArrayDynamicIndexing);
    const VkPhysicalDeviceVulkan12Features *sent = sent_first->pNext;
    assert_int_equal(sent->sType, core.sType);
    assert_true(sent->timelineSemaphore && sent->bufferDeviceAddress &&
                sent->shaderStorageBufferArrayNonUniformIndexing &&
                sent->descriptorBindingStorageBufferUpdateAfterBind);
    assert_ptr_equal(sent->pNext, &last);
}

static void vulkan_1_1_gets_extensions_and_their_own_structs(void **state)
{
    (void)state;
    physical->api_version = VK_API_VERSION_1_1;
    assert_int_equal(ask(NULL, COUNT_OF(usual), usual), VK_SUCCESS);
    assert_true(names_include(info.ppEnabledExtensionNames, info.enabledExtensionCount,
                              "VK_KHR_buffer_device_address"));
    const VkPhysicalDeviceBufferDeviceAddressFeatures *address =
        chain_find(info.pNext, physical->address_features.sType);
    assert_true(address && address->bufferDeviceAddress);
    assert_non_null(chain_find(info.pNext, physical->indexing_features.sType));
}

static void an_unknown_struct_is_dropped_only_where_it_would_have_to_be_copied(void **state)
{
    (void)state;
    static const VkBaseInStructure after = {(VkStructureType)1999999001, NULL};
    static const VkPhysicalDeviceRayQueryFeaturesKHR ours = {FEATURES(RAY_QUERY_FEATURES_KHR), (void *)&after,
                                                             VK_FALSE};
    static const VkBaseInStructure before = {(VkStructureType)1999999000, (const void *)&ours};
    assert_int_equal(ask(&before, 0, NULL), VK_SUCCESS);
    assert_ptr_equal(info.pNext, &after);
}

static void features_that_we_lack_are_refused(void **state)
{
    (void)state;
    static const VkPhysicalDeviceAccelerationStructureFeaturesKHR host = {
        .sType = FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR), .accelerationStructureHostCommands = VK_TRUE};
    static const VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        .sType = FEATURES(RAY_TRACING_PIPELINE_FEATURES_KHR), .rayTracingPipeline = VK_TRUE};
    assert_int_equal(ask(&host, COUNT_OF(usual), usual), VK_ERROR_FEATURE_NOT_PRESENT);
    assert_int_equal(ask(&pipelines, COUNT_OF(usual), usual), VK_ERROR_FEATURE_NOT_PRESENT);
}

static void mock_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    (void)handle;
    VkPhysicalDeviceConditionalRenderingFeaturesEXT *conditions = features->pNext;
    conditions->conditionalRendering = conditions->inheritedConditionalRendering = VK_TRUE;
}

static bool offers_to_inherit_a_condition(void)
{
    static const void *loader_table = &loader_table;
    physical->handle = (VkPhysicalDevice)&loader_table;
    instance.physical_devices = physical;
    instance.next.GetPhysicalDeviceFeatures2 = mock_features;
    assert_int_equal(dispatch_register(&loader_table, &instance), VK_SUCCESS);
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
        .sType = FEATURES(CONDITIONAL_RENDERING_FEATURES_EXT)};
    CALL(properties_hooks, vkGetPhysicalDeviceFeatures2)
    (physical->handle, &(VkPhysicalDeviceFeatures2){.pNext = &conditions});
    dispatch_unregister(&instance);
    assert_true(conditions.conditionalRendering);
    return conditions.inheritedConditionalRendering;
}

static void a_condition_is_inherited_only_on_a_device_that_we_leave_alone(void **state)
{
    (void)state;
    static const VkPhysicalDeviceConditionalRenderingFeaturesEXT
        own = {FEATURES(CONDITIONAL_RENDERING_FEATURES_EXT), NULL, VK_TRUE, VK_FALSE},
        inherited = {FEATURES(CONDITIONAL_RENDERING_FEATURES_EXT), NULL, VK_TRUE, VK_TRUE};
    assert_false(offers_to_inherit_a_condition());
    assert_int_equal(ask(&own, COUNT_OF(usual), usual), VK_SUCCESS);
    assert_int_equal(ask(&inherited, COUNT_OF(usual), usual), VK_ERROR_FEATURE_NOT_PRESENT);
    physical->taken_over = false;
    assert_true(offers_to_inherit_a_condition());
    assert_int_equal(ask(&inherited, 0, NULL), VK_SUCCESS);
}

static void a_device_that_we_leave_alone_has_only_its_own(void **state)
{
    (void)state;
    physical->taken_over = false;
    assert_int_equal(ask(NULL, 1, (const char *[]){"VK_KHR_ray_query"}), VK_ERROR_EXTENSION_NOT_PRESENT);
    assert_int_equal(
        ask(NULL, 2, (const char *[]){"VK_KHR_acceleration_structure", "VK_KHR_ray_tracing_pipeline"}),
        VK_SUCCESS);
    assert_int_equal(info.enabledExtensionCount, 2);
    assert_false(enabled.ray_tracing);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_device, free_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(what_would_pass_us_is_hidden),
        TEST(our_features_become_those_that_we_need),
        TEST(vulkan_1_1_gets_extensions_and_their_own_structs),
        TEST(an_unknown_struct_is_dropped_only_where_it_would_have_to_be_copied),
        TEST(features_that_we_lack_are_refused),
        TEST(a_condition_is_inherited_only_on_a_device_that_we_leave_alone),
        TEST(a_device_that_we_leave_alone_has_only_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
