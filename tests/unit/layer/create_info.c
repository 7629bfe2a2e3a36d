/* What the driver is asked for, on one that has acceleration structures and ray pipelines but no queries, as
 * NVIDIA's has on an H100. The application's chains are static constants, so writing to one would crash. */
#include "unit.h"

#include "layer/core/chain.h"
#include "layer/core/names.h"
#include "layer/device/create_info.h"
#include "layer/device/extensions.h"

#include <stdlib.h>
#include <string.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static Instance instance = {.messengers_lock = OS_MUTEX_INIT, .physical_devices_lock = OS_MUTEX_INIT};
static PhysicalDevice *physical;
static Arena arena;
static VkDeviceCreateInfo info;
static EnabledFeatures enabled;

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

static VkResult translate(const void *chain, uint32_t count, const char *const *names)
{
    info = (VkDeviceCreateInfo){
        .pNext = chain, .enabledExtensionCount = count, .ppEnabledExtensionNames = names};
    return device_create_info_translate(&arena, physical, &info, &enabled);
}

static const char *const usual[] = {"VK_KHR_ray_query", "VK_KHR_acceleration_structure", "VK_KHR_ray_query",
                                    "VK_KHR_deferred_host_operations"};

static void extensions_that_would_bypass_the_layer_are_hidden(void **state)
{
    (void)state;
    static const char *const hidden[] = {"VK_HUAWEI_invocation_mask", "VK_NV_ray_tracing_motion_blur",
                                         "VK_EXT_opacity_micromap", "VK_NV_command_buffer_inheritance"};
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        assert_int_equal(extension_source(physical, hidden[i]), EXTENSION_UNAVAILABLE);
    assert_int_equal(extension_source(physical, "VK_EXT_not_yet_written"), EXTENSION_PASSED_THROUGH);
    assert_int_equal(extension_source(physical, "VK_KHR_swapchain"), EXTENSION_PASSED_THROUGH);
    assert_int_equal(translate(NULL, 1, hidden), VK_ERROR_EXTENSION_NOT_PRESENT);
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

    assert_int_equal(translate(&first, COUNT_OF(usual), usual), VK_SUCCESS);
    assert_true(enabled.ray_tracing);
    assert_false(enabled.ray_pipelines || enabled.emulated_deferred_operations);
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

static void ray_pipelines_and_their_libraries_are_the_layers_own(void **state)
{
    (void)state;
    static const char *const names[] = {"VK_KHR_deferred_host_operations", "VK_KHR_ray_tracing_pipeline",
                                        "VK_KHR_pipeline_library", "VK_EXT_pipeline_library_group_handles"};
    static const VkPhysicalDevicePipelineLibraryGroupHandlesFeaturesEXT handles = {
        .sType = FEATURES(PIPELINE_LIBRARY_GROUP_HANDLES_FEATURES_EXT),
        .pipelineLibraryGroupHandles = VK_TRUE};
    static const VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        .sType = FEATURES(RAY_TRACING_PIPELINE_FEATURES_KHR),
        .pNext = (void *)&handles,
        .rayTracingPipeline = VK_TRUE};
    assert_int_equal(translate(&pipelines, COUNT_OF(names), names), VK_SUCCESS);
    assert_true(enabled.ray_tracing && enabled.ray_pipelines && enabled.emulated_deferred_operations);
    assert_int_equal(info.enabledExtensionCount, 1);
    assert_string_equal(info.ppEnabledExtensionNames[0], names[0]);
    assert_null(chain_find(info.pNext, pipelines.sType));
    assert_null(chain_find(info.pNext, handles.sType));

    /* Graphics pipeline libraries need the driver's, where it has one. */
    strcpy(physical->extensions[physical->extension_count - 1].extensionName, "VK_KHR_pipeline_library");
    assert_int_equal(translate(NULL, 1, &names[2]), VK_SUCCESS);
    assert_int_equal(info.enabledExtensionCount, 1);
    assert_false(enabled.ray_tracing);
}

static void support_only_16_bit_buffers(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    (void)handle;
    VkPhysicalDeviceVulkan11Features *core = features->pNext;
    if (core->sType == FEATURES(VULKAN_1_1_FEATURES))
        core->storageBuffer16BitAccess = VK_TRUE;
}

static void small_push_constants_of_ray_stages_enable_what_buffers_support(void **state)
{
    (void)state;
    static const VkPhysicalDevice8BitStorageFeatures bytes = {.sType = FEATURES(8BIT_STORAGE_FEATURES),
                                                              .storagePushConstant8 = VK_TRUE};
    static const VkPhysicalDeviceVulkan11Features core = {
        .sType = FEATURES(VULKAN_1_1_FEATURES), .pNext = (void *)&bytes, .storagePushConstant16 = VK_TRUE};
    instance.next.GetPhysicalDeviceFeatures2 = support_only_16_bit_buffers;
    static const char *const names[] = {"VK_KHR_ray_query", "VK_KHR_ray_tracing_pipeline"};
    for (uint32_t with_pipelines = 0; with_pipelines < 2; with_pipelines++) {
        assert_int_equal(translate(&core, 1, &names[with_pipelines]), VK_SUCCESS);
        const VkPhysicalDeviceVulkan11Features *sent = chain_find(info.pNext, core.sType);
        const VkPhysicalDevice8BitStorageFeatures *sent_bytes = chain_find(info.pNext, bytes.sType);
        assert_int_equal(sent->storageBuffer16BitAccess, with_pipelines);
        assert_false(sent_bytes->storageBuffer8BitAccess);
    }
}

static void vulkan_1_1_gets_extensions_and_their_own_structs(void **state)
{
    (void)state;
    physical->api_version = VK_API_VERSION_1_1;
    assert_int_equal(translate(NULL, COUNT_OF(usual), usual), VK_SUCCESS);
    assert_true(names_include(info.ppEnabledExtensionNames, info.enabledExtensionCount,
                              "VK_KHR_buffer_device_address"));
    const VkPhysicalDeviceBufferDeviceAddressFeatures *address =
        chain_find(info.pNext, physical->address_features.sType);
    assert_true(address && address->bufferDeviceAddress);
    assert_non_null(chain_find(info.pNext, physical->indexing_features.sType));
}

static bool is_sent(const char *name)
{
    return names_include(info.ppEnabledExtensionNames, info.enabledExtensionCount, name);
}

static void nv_ray_tracing_alone_enables_all_that_linked_shaders_need(void **state)
{
    (void)state;
    physical->api_version = VK_API_VERSION_1_1;
    strcpy(physical->extensions[0].extensionName, "VK_NV_ray_tracing");
    strcpy(physical->extensions[1].extensionName, "VK_KHR_spirv_1_4");
    strcpy(physical->extensions[2].extensionName, "VK_KHR_shader_float_controls");
    assert_int_equal(translate(NULL, 1, (const char *[]){"VK_NV_ray_tracing"}), VK_SUCCESS);
    assert_true(enabled.ray_tracing && enabled.ray_pipelines && enabled.nv_ray_tracing);
    assert_true(is_sent("VK_KHR_spirv_1_4") && is_sent("VK_KHR_shader_float_controls") &&
                is_sent("VK_KHR_buffer_device_address"));
    assert_false(is_sent("VK_NV_ray_tracing"));

    physical->taken_over = false;
    assert_int_equal(translate(NULL, 1, (const char *[]){"VK_NV_ray_tracing"}), VK_SUCCESS);
    assert_true(is_sent("VK_NV_ray_tracing") && !enabled.nv_ray_tracing);
}

static void ext_buffer_addresses_become_khr_ones_beside_nv_ray_tracing(void **state)
{
    (void)state;
    static const char *const names[] = {"VK_EXT_buffer_device_address", "VK_NV_ray_tracing"};
    static const VkPhysicalDeviceBufferDeviceAddressFeaturesEXT ext = {
        FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES_EXT), NULL, VK_TRUE, VK_TRUE, VK_FALSE};
    static const VkPhysicalDeviceVulkan12Features core = {.sType = FEATURES(VULKAN_1_2_FEATURES),
                                                          .pNext = (void *)&ext};
    strcpy(physical->extensions[0].extensionName, "VK_EXT_buffer_device_address");
    physical->address_features.bufferDeviceAddressCaptureReplay = VK_TRUE;
    physical->address_features.bufferDeviceAddressMultiDevice = VK_TRUE;

    assert_int_equal(translate(&ext, 1, names), VK_SUCCESS);
    assert_true(is_sent(names[0]) && info.pNext == &ext && !enabled.ext_buffer_addresses);

    assert_int_equal(translate(&ext, 2, names), VK_SUCCESS);
    assert_true(!is_sent(names[0]) && !chain_find(info.pNext, ext.sType) && enabled.ext_buffer_addresses);
    const VkPhysicalDeviceBufferDeviceAddressFeatures *khr =
        chain_find(info.pNext, physical->address_features.sType);
    assert_true(khr->bufferDeviceAddress && khr->bufferDeviceAddressCaptureReplay &&
                !khr->bufferDeviceAddressMultiDevice);

    assert_int_equal(translate(&core, 2, names), VK_SUCCESS);
    const VkPhysicalDeviceVulkan12Features *sent = info.pNext;
    assert_true(sent->bufferDeviceAddress && sent->bufferDeviceAddressCaptureReplay && !sent->pNext);
}

static void size_control_is_set_in_the_struct_of_vulkan_1_3_if_that_is_there(void **state)
{
    (void)state;
    static const VkPhysicalDeviceVulkan13Features core = {.sType = FEATURES(VULKAN_1_3_FEATURES)};
    physical->kernel_features = COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL;
    assert_int_equal(translate(&core, COUNT_OF(usual), usual), VK_SUCCESS);
    const VkPhysicalDeviceVulkan13Features *sent = chain_find(info.pNext, core.sType);
    assert_true(sent->subgroupSizeControl && sent->computeFullSubgroups);
    assert_null(chain_find(info.pNext, FEATURES(SUBGROUP_SIZE_CONTROL_FEATURES)));

    assert_int_equal(translate(&core, 0, NULL), VK_SUCCESS);
    assert_ptr_equal(info.pNext, &core);
}

/* As on Broadwell. */
static void descriptor_indexing_that_only_we_list_does_not_reach_the_driver(void **state)
{
    (void)state;
    static const char *const name = "VK_EXT_descriptor_indexing";
    static const VkPhysicalDeviceVulkan12Features as_listed = {.sType = FEATURES(VULKAN_1_2_FEATURES),
                                                               .descriptorIndexing = VK_TRUE},
                                                  more = {.sType = FEATURES(VULKAN_1_2_FEATURES),
                                                          .runtimeDescriptorArray = VK_TRUE};
    physical->extension_count = 4;
    assert_int_equal(translate(&as_listed, 1, &name), VK_SUCCESS);
    assert_int_equal(info.enabledExtensionCount, 0);
    assert_false(((const VkPhysicalDeviceVulkan12Features *)info.pNext)->descriptorIndexing);
    assert_int_equal(translate(&more, 1, &name), VK_ERROR_FEATURE_NOT_PRESENT);
}

static void features_that_we_lack_are_refused(void **state)
{
    (void)state;
    static const VkPhysicalDeviceAccelerationStructureFeaturesKHR host = {
        .sType = FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR), .accelerationStructureHostCommands = VK_TRUE};
    static const VkPhysicalDeviceOpacityMicromapFeaturesEXT micromaps = {
        .sType = FEATURES(OPACITY_MICROMAP_FEATURES_EXT), .micromap = VK_TRUE};
    assert_int_equal(translate(&host, COUNT_OF(usual), usual), VK_ERROR_FEATURE_NOT_PRESENT);
    assert_int_equal(translate(&micromaps, COUNT_OF(usual), usual), VK_ERROR_FEATURE_NOT_PRESENT);
}

static void a_device_that_we_leave_alone_has_only_its_own(void **state)
{
    (void)state;
    physical->taken_over = false;
    assert_int_equal(translate(NULL, 1, (const char *[]){"VK_KHR_ray_query"}),
                     VK_ERROR_EXTENSION_NOT_PRESENT);
    assert_int_equal(
        translate(NULL, 2, (const char *[]){"VK_KHR_acceleration_structure", "VK_KHR_ray_tracing_pipeline"}),
        VK_SUCCESS);
    assert_int_equal(info.enabledExtensionCount, 2);
    assert_false(enabled.ray_tracing);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_device, free_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(extensions_that_would_bypass_the_layer_are_hidden),
        TEST(our_features_become_those_that_we_need),
        TEST(ray_pipelines_and_their_libraries_are_the_layers_own),
        TEST(small_push_constants_of_ray_stages_enable_what_buffers_support),
        TEST(vulkan_1_1_gets_extensions_and_their_own_structs),
        TEST(nv_ray_tracing_alone_enables_all_that_linked_shaders_need),
        TEST(ext_buffer_addresses_become_khr_ones_beside_nv_ray_tracing),
        TEST(size_control_is_set_in_the_struct_of_vulkan_1_3_if_that_is_there),
        TEST(descriptor_indexing_that_only_we_list_does_not_reach_the_driver),
        TEST(features_that_we_lack_are_refused),
        TEST(a_device_that_we_leave_alone_has_only_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
