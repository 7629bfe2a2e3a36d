#include "layer/device/takeover.h"

#include "accel/runtime.h"
#include "layer/core/log.h"
#include "layer/device/kernel_features.h"

static bool has_1_2_or_extension(const PhysicalDevice *physical, const char *extension)
{
    return physical->api_version >= VK_API_VERSION_1_2 || driver_has_extension(physical, extension);
}

/* For a driver without VK_EXT_descriptor_indexing. Once we list that, validation checks even ordinary layouts
 * against these limits. */
static VkPhysicalDeviceDescriptorIndexingProperties
emulated_indexing_limits(const VkPhysicalDeviceLimits *limits)
{
    return (VkPhysicalDeviceDescriptorIndexingProperties){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES,
        .maxPerStageDescriptorUpdateAfterBindSamplers = limits->maxPerStageDescriptorSamplers,
        .maxPerStageDescriptorUpdateAfterBindUniformBuffers = limits->maxPerStageDescriptorUniformBuffers,
        .maxPerStageDescriptorUpdateAfterBindStorageBuffers = limits->maxPerStageDescriptorStorageBuffers,
        .maxPerStageDescriptorUpdateAfterBindSampledImages = limits->maxPerStageDescriptorSampledImages,
        .maxPerStageDescriptorUpdateAfterBindStorageImages = limits->maxPerStageDescriptorStorageImages,
        .maxPerStageDescriptorUpdateAfterBindInputAttachments = limits->maxPerStageDescriptorInputAttachments,
        .maxPerStageUpdateAfterBindResources = limits->maxPerStageResources,
        .maxDescriptorSetUpdateAfterBindSamplers = limits->maxDescriptorSetSamplers,
        .maxDescriptorSetUpdateAfterBindUniformBuffers = limits->maxDescriptorSetUniformBuffers,
        .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = limits->maxDescriptorSetUniformBuffersDynamic,
        .maxDescriptorSetUpdateAfterBindStorageBuffers = limits->maxDescriptorSetStorageBuffers,
        .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = limits->maxDescriptorSetStorageBuffersDynamic,
        .maxDescriptorSetUpdateAfterBindSampledImages = limits->maxDescriptorSetSampledImages,
        .maxDescriptorSetUpdateAfterBindStorageImages = limits->maxDescriptorSetStorageImages,
        .maxDescriptorSetUpdateAfterBindInputAttachments = limits->maxDescriptorSetInputAttachments,
    };
}

static void read_features(PhysicalDevice *physical)
{
    physical->address_features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES;
    physical->indexing_features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES;
    physical->indexing_properties = emulated_indexing_limits(&physical->properties.limits);
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &physical->address_features};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (has_1_2_or_extension(physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME)) {
        physical->address_features.pNext = &physical->indexing_features;
        properties.pNext = &physical->indexing_properties;
    }
    physical->instance->next.GetPhysicalDeviceFeatures2(physical->handle, &features);
    physical->instance->next.GetPhysicalDeviceProperties2(physical->handle, &properties);
    physical->features = features.features;

    VkPhysicalDeviceVulkan12Features core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    features.pNext = &core;
    if (physical->api_version >= VK_API_VERSION_1_2)
        physical->instance->next.GetPhysicalDeviceFeatures2(physical->handle, &features);
    physical->descriptor_indexing = core.descriptorIndexing;
}

static void read_descriptor_sizes(PhysicalDevice *physical)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT buffers = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &buffers};
    if (driver_has_extension(physical, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME))
        physical->instance->next.GetPhysicalDeviceProperties2(physical->handle, &properties);
    physical->storage_descriptor_size = buffers.storageBufferDescriptorSize;
    physical->robust_storage_descriptor_size = buffers.robustStorageBufferDescriptorSize;

    physical->heap_properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT;
    properties.pNext = &physical->heap_properties;
    if (driver_has_extension(physical, VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME))
        physical->instance->next.GetPhysicalDeviceProperties2(physical->handle, &properties);
}

static void decide_takeover(PhysicalDevice *physical)
{
    Instance *instance = physical->instance;
    const char *name = physical->properties.deviceName;
    bool native = driver_has_extension(physical, VK_KHR_RAY_QUERY_EXTENSION_NAME);
    if (native && !instance->settings.force) {
        const bool wants_diagnostics = *instance->settings.capture || instance->settings.profile;
        instance_log(instance, wants_diagnostics ? COPPICE_LOG_WARNING : COPPICE_LOG_INFO,
                     "%s: stepping aside: the driver has ray queries%s", name,
                     wants_diagnostics ? "; capture and profile need force" : "");
        return;
    }
    if (instance->api_version < VK_API_VERSION_1_1) {
        instance_log(instance, COPPICE_LOG_INFO,
                     "%s: cannot take over: the application asks for Vulkan 1.0 "
                     "without " VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME,
                     name);
        return;
    }
    AccelProperties properties;
    const char *missing =
        accel_query_properties(instance->handle, physical->handle, instance_next_proc_addr, &properties);
    static const char *const dependencies[] = {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
                                               VK_KHR_SPIRV_1_4_EXTENSION_NAME};
    for (size_t i = 0; i < COUNT_OF(dependencies) && !missing; i++)
        if (!has_1_2_or_extension(physical, dependencies[i]))
            missing = dependencies[i];
    if (!missing)
        missing = kernel_features_read(physical);
    if (missing) {
        instance_log(instance, COPPICE_LOG_WARNING, "%s: cannot take over: the device lacks %s", name,
                     missing);
        return;
    }
    instance_log(instance, COPPICE_LOG_INFO, "%s: taking over: %s", name,
                 native ? "the setting \"force\" is on" : "the driver has no ray queries");
    physical->taken_over = true;
    read_features(physical);
    read_descriptor_sizes(physical);
    physical->spirv_form = physical->features.shaderInt64 && physical->features.shaderFloat64
                               ? SPIRV_FORM_64_BIT
                               : SPIRV_FORM_32_BIT;
    physical->shares_stacks =
        is_chosen(instance->settings.shared_stack, properties.quirks & ACCEL_QUIRK_COSTLY_PRIVATE_MEMORY);
    const VkPhysicalDeviceSubgroupSizeControlProperties *sizes = &properties.size_control;
    physical->max_subgroup_size =
        sizes->maxSubgroupSize ? sizes->maxSubgroupSize : properties.subgroup.subgroupSize;
    if (physical->kernel_features & COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL &&
        sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT &&
        sizes->minSubgroupSize < sizes->maxSubgroupSize)
        physical->narrow_subgroup_size = sizes->minSubgroupSize;
}

static PhysicalDevice *probe(Instance *instance, VkPhysicalDevice handle)
{
    uint32_t count = 0;
    if (instance->next.EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL) < 0)
        return NULL;
    PhysicalDevice *physical =
        host_allocate(&instance->allocator, sizeof *physical + count * sizeof *physical->extensions,
                      VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
    if (!physical ||
        instance->next.EnumerateDeviceExtensionProperties(handle, NULL, &count, physical->extensions) < 0) {
        host_free(&instance->allocator, physical);
        return NULL;
    }
    physical->handle = handle;
    physical->instance = instance;
    physical->extension_count = count;
    instance->next.GetPhysicalDeviceProperties(handle, &physical->properties);
    uint32_t driver_version = physical->properties.apiVersion;
    physical->api_version = driver_version < instance->api_version ? driver_version : instance->api_version;
    decide_takeover(physical);
    return physical;
}

const PhysicalDevice *physical_device_of(VkPhysicalDevice handle)
{
    Instance *instance = instance_of(handle);
    os_mutex_lock(&instance->physical_devices_lock);
    PhysicalDevice **link = &instance->physical_devices;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    if (!*link)
        *link = probe(instance, handle);
    const PhysicalDevice *physical = *link;
    os_mutex_unlock(&instance->physical_devices_lock);
    return physical;
}

const PhysicalDevice *physical_device_taken_over(VkPhysicalDevice handle)
{
    const PhysicalDevice *physical = physical_device_of(handle);
    return physical && physical->taken_over ? physical : NULL;
}

void physical_devices_free(Instance *instance)
{
    while (instance->physical_devices) {
        PhysicalDevice *physical = instance->physical_devices;
        instance->physical_devices = physical->next;
        host_free(&instance->allocator, physical);
    }
}
