#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "buffer.h"
#include "layer/core/newer_vulkan.h"

enum {
    EXIT_SKIPPED = 77,
};

typedef struct Names {
    const char *names[32];
    uint32_t count;
} Names;

Device device;

static Device outer_devices[4], ray_device;
static uint32_t outer_count;

static void add_name(Names *names, const char *name)
{
    REQUIRE(names->count < COUNT(names->names), "too many names");
    names->names[names->count++] = name;
}

static void skip_the_run_unless(bool condition, const char *reason)
{
    if (condition)
        return;
    print_message("skipped: %s\n", reason);
    exit(EXIT_SKIPPED);
}

/* The first GPU, or else whatever there is; but lavapipe, if a width is asked of it. */
static void choose_physical_device(void)
{
    VkPhysicalDevice all[16];
    uint32_t count = COUNT(all);
    REQUIRE(vkEnumeratePhysicalDevices(device.instance, &count, all) >= 0 && count,
            "there is no Vulkan device");
    const char *width = getenv("LP_NATIVE_VECTOR_WIDTH");
    device.physical = all[0];
    while (count--) {
        /* The layer examines a device at the first call, and this one can report a lack of memory. */
        CHECK_ALLOCATING(vkEnumerateDeviceExtensionProperties(all[count], NULL, &(uint32_t){0}, NULL));
        vkGetPhysicalDeviceProperties(all[count], &device.properties);
        if (width ? device.properties.vendorID == VK_VENDOR_ID_MESA
                  : device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            device.physical = all[count];
    }

    device.limits.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR;
    VkPhysicalDeviceSubgroupProperties subgroup = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        .pNext = device.options.without_layer || device.options.without_ray_tracing ? NULL : &device.limits,
    };
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                               .pNext = &subgroup};
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES, .pNext = &driver};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &sizes};
    vkGetPhysicalDeviceProperties2(device.physical, &properties);
    device.properties = properties.properties;
    device.subgroup_size = subgroup.subgroupSize;
    device.subgroup_size_varies = sizes.minSubgroupSize != sizes.maxSubgroupSize;
    device.is_lavapipe_22 =
        driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE && strstr(driver.driverInfo, "Mesa 22.");

    if (!width || device.options.mocked)
        return;
    skip_the_run_unless(driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
                            strtoul(width, NULL, 10) == 32ul * device.subgroup_size,
                        "there is no lavapipe of that width");
    skip_the_run_unless(device.subgroup_size < 16 || device.is_lavapipe_22,
                        "at this width lavapipe 22 works, but 26 crashes by itself");
}

static void choose_queue_family(void)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(device.physical, &count, families);
    const VkQueueFlags both = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT;
    const VkQueueFlags wanted = device.options.compute_only ? VK_QUEUE_COMPUTE_BIT : both;
    while (device.queue_family < count && (families[device.queue_family].queueFlags & both) != wanted)
        device.queue_family++;
    skip_unless(device.queue_family < count, "the device has no such queue");
}

const VkExtensionProperties *device_extensions(uint32_t *count)
{
    CHECK(vkEnumerateDeviceExtensionProperties(device.physical, NULL, count, NULL));
    VkExtensionProperties *extensions = allocate(*count, sizeof *extensions);
    CHECK(vkEnumerateDeviceExtensionProperties(device.physical, NULL, count, extensions));
    return extensions;
}

bool device_has_extension(const char *name)
{
    uint32_t count;
    const VkExtensionProperties *extensions = device_extensions(&count);
    while (count--)
        if (!strcmp(extensions[count].extensionName, name))
            return true;
    return false;
}

void device_get_features(void *features)
{
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = features};
    vkGetPhysicalDeviceFeatures2(device.physical, &all);
}

void device_get_properties(void *properties)
{
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = properties};
    vkGetPhysicalDeviceProperties2(device.physical, &all);
}

/* Puts at the head of the chain all that the device has of one feature struct. */
static void *add_features(void **chain, VkStructureType type, size_t size)
{
    VkBaseOutStructure *features = allocate(1, size);
    features->sType = type;
    device_get_features(features);
    features->pNext = *chain;
    return *chain = features;
}

static void add_addresses(Names *extensions, void **chain, bool lists_addresses)
{
    if (lists_addresses)
        add_name(extensions, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    else
        skip_unless(device.options.api_version != VK_API_VERSION_1_1,
                    "buffer addresses take Vulkan 1.2 here");
    add_features(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                 sizeof(VkPhysicalDeviceBufferDeviceAddressFeatures));
}

static void add_ray_tracing(Names *extensions, void **chain)
{
    static const char *const needed[] = {
        VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
        VK_KHR_RAY_QUERY_EXTENSION_NAME,
        VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
        VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME,
        VK_KHR_SPIRV_1_4_EXTENSION_NAME,
        VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME,
    };
    for (uint32_t i = 0; i < COUNT(needed); i++) {
        REQUIRE(device_has_extension(needed[i]), "%s lacks %s", device.properties.deviceName, needed[i]);
        add_name(extensions, needed[i]);
    }
    add_features(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
                 sizeof(VkPhysicalDeviceRayQueryFeaturesKHR));
    device.accel_struct_features = *(VkPhysicalDeviceAccelerationStructureFeaturesKHR *)add_features(
        chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        sizeof device.accel_struct_features);

    device.has_maintenance1 = device_has_extension(VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME);
    if (device.has_maintenance1) {
        add_name(extensions, VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME);
        add_features(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR,
                     sizeof(VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR));
    }
}

static void add_ray_pipelines(Names *extensions, void **chain)
{
    static const char *const needed[] = {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
                                         VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME};
    for (uint32_t i = 0; i < COUNT(needed); i++) {
        REQUIRE(!device.layered || device_has_extension(needed[i]), "%s is not offered", needed[i]);
        skip_unless(device_has_extension(needed[i]), needed[i]);
        add_name(extensions, needed[i]);
    }
    device.ray_pipeline_features = *(VkPhysicalDeviceRayTracingPipelineFeaturesKHR *)add_features(
        chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        sizeof device.ray_pipeline_features);

    if (device_has_extension(VK_NV_RAY_TRACING_INVOCATION_REORDER_EXTENSION_NAME)) {
        add_name(extensions, VK_NV_RAY_TRACING_INVOCATION_REORDER_EXTENSION_NAME);
        add_features(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_FEATURES_NV,
                     sizeof(VkPhysicalDeviceRayTracingInvocationReorderFeaturesNV));
    }
    device.has_ext_reorder = device_has_extension(VK_EXT_RAY_TRACING_INVOCATION_REORDER_EXTENSION_NAME) &&
                             (!validation_is_above() || validation_knows(333));
    if (device.has_ext_reorder) {
        add_name(extensions, VK_EXT_RAY_TRACING_INVOCATION_REORDER_EXTENSION_NAME);
        add_features(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_FEATURES_EXT,
                     sizeof(VkPhysicalDeviceRayTracingInvocationReorderFeaturesEXT));
    }
}

/* Under the mock driver, the layer must do that by itself. */
static bool controls_subgroup_size(void)
{
    return device.subgroup_size_varies && !device.options.api_version &&
           !(device.layered && device.options.mocked);
}

CoppiceDeviceInfo library_info(void)
{
    return (CoppiceDeviceInfo){
        .size = sizeof(CoppiceDeviceInfo),
        .instance = device.instance,
        .physical_device = device.physical,
        .device = device.handle,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .get_device_proc_addr = vkGetDeviceProcAddr,
        .flags = controls_subgroup_size() ? COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL : 0,
    };
}

static void create_device(void)
{
    Names extensions = {0};
    void *chain = device.options.features;
    for (const char *const *name = device.options.extensions; name && *name; name++) {
        skip_unless(device_has_extension(*name), *name);
        add_name(&extensions, *name);
    }
    const bool lists_addresses = device_has_extension(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    if (!device.options.without_addresses)
        add_addresses(&extensions, &chain, lists_addresses);
    if (!device.options.api_version) {
        add_features(&chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES,
                     sizeof(VkPhysicalDeviceHostQueryResetFeatures));
        add_features(&chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES,
                     sizeof(VkPhysicalDeviceSynchronization2Features));
    }
    if (controls_subgroup_size())
        add_features(&chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
                     sizeof(VkPhysicalDeviceSubgroupSizeControlFeatures));
    if (!device.options.without_layer && !device.options.without_ray_tracing)
        add_ray_tracing(&extensions, &chain);
    if (device.options.ray_pipelines)
        add_ray_pipelines(&extensions, &chain);

    /* Only what our own shaders need, so that the layer can't depend on a feature by accident. */
    VkPhysicalDeviceFeatures has;
    vkGetPhysicalDeviceFeatures(device.physical, &has);
    device.features = (VkPhysicalDeviceFeatures){
        .geometryShader = has.geometryShader,
        .tessellationShader = has.tessellationShader,
        .vertexPipelineStoresAndAtomics = has.vertexPipelineStoresAndAtomics,
        .fragmentStoresAndAtomics = has.fragmentStoresAndAtomics,
        .shaderStorageBufferArrayDynamicIndexing = has.shaderStorageBufferArrayDynamicIndexing,
        .shaderInt64 = has.shaderInt64 && device.options.shader_int64,
    };
    const VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = device.queue_family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = chain,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extensions.count,
        .ppEnabledExtensionNames = extensions.names,
        .pEnabledFeatures = &device.features,
    };
    CHECK_ALLOCATING(vkCreateDevice(device.physical, &info, device.allocator, &device.handle));
    vkGetDeviceQueue(device.handle, device.queue_family, 0, &device.queue);

#define LOAD(name) device.name = (PFN_vk##name)vkGetDeviceProcAddr(device.handle, "vk" #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
    if (!lists_addresses)
        device.GetBufferDeviceAddressKHR = vkGetBufferDeviceAddress;
}

VkResult try_second_device(uint32_t extension_count, const char *const *extensions, const void *features)
{
    const VkDeviceQueueCreateInfo queue = {
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, device.queue_family, 1, &(float){1}};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = extension_count,
                                     .ppEnabledExtensionNames = extensions};
    VkDevice second;
    const VkResult result = vkCreateDevice(device.physical, &info, NULL, &second);
    if (result == VK_SUCCESS)
        vkDestroyDevice(second, NULL);
    return result;
}

void device_open(const DeviceOptions *options)
{
    device = (Device){.options = *options,
                      .allocator = options->count_allocations ? &counting_allocator : NULL,
                      .layered = !options->without_layer && !getenv("COPPICE_TEST_NATIVE")};
    instance_open();
    choose_physical_device();
    choose_queue_family();
    create_device();
}

void device_close(void)
{
    if (device.handle) {
        device_abandon_commands();
        buffers_destroy();
        for (uint32_t i = 0; i < MAX_CACHED_PIPELINES; i++)
            vkDestroyPipeline(device.handle, device.pipelines[i].pipeline, NULL);
        vkDestroyPipelineLayout(device.handle, device.pipeline_layout, NULL);
        for (uint32_t i = 0; i < COUNT(device.set_layouts); i++)
            vkDestroyDescriptorSetLayout(device.handle, device.set_layouts[i], NULL);
        vkDestroyPipelineLayout(device.handle, device.ray_layout, NULL);
        vkDestroyDescriptorSetLayout(device.handle, device.ray_set_layout, NULL);
        vkDestroyCommandPool(device.handle, device.pool, device.allocator);
        vkDestroyDevice(device.handle, device.allocator);
    }
    instance_close();
}

static void return_to_outer_device(void *unused)
{
    (void)unused;
    device_close();
    device = outer_devices[--outer_count];
}

static void leave_device(void (*come_back)(void *unused))
{
    REQUIRE(outer_count < COUNT(outer_devices), "too many devices");
    submit();
    outer_devices[outer_count++] = device;
    defer(come_back, NULL);
}

void device_push(const DeviceOptions *options)
{
    leave_device(return_to_outer_device);
    device_open(options);
}

void device_pop(void)
{
    device_abandon_commands();
    release_through(return_to_outer_device);
}

static void return_from_ray_device(void *unused)
{
    if (!device.handle) {
        return_to_outer_device(unused);
        return;
    }
    device_abandon_commands();
    buffers_release();
    ray_device = device;
    device = outer_devices[--outer_count];
}

void use_ray_device(void)
{
    leave_device(return_from_ray_device);
    if (ray_device.handle)
        device = ray_device;
    else
        device_open(&(DeviceOptions){.ray_pipelines = true});
}

void close_ray_device(void)
{
    const Device current = device;
    device = ray_device;
    device_close();
    device = current;
}

VkPipeline *cached_pipeline(const uint32_t *code)
{
    uint32_t slot = 0;
    while (device.pipelines[slot].code && device.pipelines[slot].code != code)
        REQUIRE(++slot < MAX_CACHED_PIPELINES, "raise MAX_CACHED_PIPELINES");
    device.pipelines[slot].code = code;
    return &device.pipelines[slot].pipeline;
}

void skip_unless_layered(void)
{
    skip_unless(device.layered, "Coppice guarantees this, but the specification does not");
}

bool is_native_lavapipe(void)
{
    return !device.layered && device.properties.vendorID == VK_VENDOR_ID_MESA;
}

void skip_on_native_lavapipe(const char *fault)
{
    char reason[256];
    snprintf(reason, sizeof reason, "lavapipe 26 fails by itself: %s", fault);
    skip_unless(!is_native_lavapipe(), reason);
}
