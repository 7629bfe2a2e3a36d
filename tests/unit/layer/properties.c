/* What is reported of a driver that is newer than our headers, and has few resources to spare. */
#include "unit.h"

#include "layer/physical_device.h"

static const void *loader_table = &loader_table;
#define PHYSICAL ((VkPhysicalDevice)&loader_table)

static void mock_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties *properties)
{
    (void)handle;
    *properties = (VkPhysicalDeviceProperties){
        .apiVersion = VK_MAKE_API_VERSION(0, 1, 99, 0),
        .limits = {.maxPerStageDescriptorStorageBuffers = 64,
                   .maxPerStageResources = 210,
                   .maxFragmentCombinedOutputResources = 20},
    };
}

static VkPhysicalDeviceProperties reported(void)
{
    VkPhysicalDeviceProperties properties;
    CALL(properties_hooks, vkGetPhysicalDeviceProperties)(PHYSICAL, &properties);
    return properties;
}

static void the_version_is_that_of_our_headers(void **state)
{
    (void)state;
    assert_int_equal(reported().apiVersion, VK_HEADER_VERSION_COMPLETE);
}

static void totals_keep_what_vulkan_guarantees(void **state)
{
    (void)state;
    const VkPhysicalDeviceLimits limits = reported().limits;
    assert_int_equal(limits.maxPerStageDescriptorStorageBuffers, 32);
    assert_int_equal(limits.maxPerStageResources, 200);
    assert_int_equal(limits.maxFragmentCombinedOutputResources, 16);
}

int main(void)
{
    static PhysicalDevice physical = {.handle = PHYSICAL, .taken_over = true};
    static Instance instance = {.next.GetPhysicalDeviceProperties = mock_properties,
                                .physical_devices = &physical,
                                .physical_devices_lock = PTHREAD_MUTEX_INITIALIZER};
    dispatch_register(&loader_table, &instance);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_is_that_of_our_headers),
        cmocka_unit_test(totals_keep_what_vulkan_guarantees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
