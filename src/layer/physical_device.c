#include "layer/physical_device.h"

#include "layer/device/hidden_extensions.h"
#include "layer/host_memory.h"
#include "layer/kernel_features.h"

#include <string.h>

static const struct {
    VkExtensionProperties properties;
    ExtensionSource source;
} offered[] = {
    {{VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, 13}, EXTENSION_RAY_TRACING},
    {{VK_KHR_RAY_QUERY_EXTENSION_NAME, 1}, EXTENSION_RAY_TRACING},
    {{VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME, 1}, EXTENSION_RAY_TRACING},
    {{VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME, 1}, EXTENSION_RAY_TRACING},
    {{VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, 4}, EXTENSION_STAND_IN},
    {{VK_EXT_TOOLING_INFO_EXTENSION_NAME, 1}, EXTENSION_STAND_IN},
    /* With no features. Structures depend on it, so applications look for it and enable it. */
    {{VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME, 2}, EXTENSION_STAND_IN},
};

bool driver_has_extension(const PhysicalDevice *physical, const char *name)
{
    for (uint32_t i = 0; i < physical->extension_count; i++)
        if (strcmp(physical->extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

bool is_kept_from_driver(VkStructureType type)
{
    switch ((uint32_t)type) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR:
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR:
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR:
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR:
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR:
        return true;
    default:
        return hidden_extension_of(type);
    }
}

ExtensionSource extension_source(const PhysicalDevice *physical, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(offered); i++) {
        if (strcmp(offered[i].properties.extensionName, name) != 0)
            continue;
        bool ray_tracing = offered[i].source == EXTENSION_RAY_TRACING;
        if (physical->taken_over)
            return ray_tracing || !driver_has_extension(physical, name) ? offered[i].source
                                                                        : EXTENSION_FROM_BELOW;
        /* The loader lets an application enable whatever our manifest lists. */
        return ray_tracing && !driver_has_extension(physical, name) ? EXTENSION_ABSENT : EXTENSION_FROM_BELOW;
    }
    const bool absent =
        hidden_extension_named(name) && (physical->taken_over || !driver_has_extension(physical, name));
    return absent ? EXTENSION_ABSENT : EXTENSION_FROM_BELOW;
}

static bool has_since_1_2(const PhysicalDevice *physical, const char *extension)
{
    return physical->api_version >= VK_API_VERSION_1_2 || driver_has_extension(physical, extension);
}

/* Validation holds even ordinary layouts to these limits once the extension is listed. */
static VkPhysicalDeviceDescriptorIndexingProperties stand_in_limits(const VkPhysicalDeviceLimits *limits)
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
    physical->indexing_properties = stand_in_limits(&physical->properties.limits);
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &physical->address_features};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (has_since_1_2(physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME)) {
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

static void judge(PhysicalDevice *physical)
{
    Instance *instance = physical->instance;
    const char *name = physical->properties.deviceName;
    bool native = driver_has_extension(physical, VK_KHR_RAY_QUERY_EXTENSION_NAME);
    if (native && !instance->settings.force) {
        const bool watched = *instance->settings.capture || instance->settings.profile;
        instance_log(instance, watched ? COPPICE_LOG_WARNING : COPPICE_LOG_INFO,
                     "%s: stepping aside: the driver has ray queries%s", name,
                     watched ? "; capture and profile need force" : "");
        return;
    }
    if (instance->api_version < VK_API_VERSION_1_1) {
        instance_log(instance, COPPICE_LOG_INFO,
                     "%s: cannot take over: the application asks for Vulkan 1.0, and ray queries need 1.1",
                     name);
        return;
    }
    const char *missing =
        coppice_missing_requirement(instance->handle, physical->handle, instance_next_function);
    static const char *const dependencies[] = {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
                                               VK_KHR_SPIRV_1_4_EXTENSION_NAME};
    for (size_t i = 0; i < COUNT_OF(dependencies) && !missing; i++)
        if (!has_since_1_2(physical, dependencies[i]))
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
}

static PhysicalDevice *examine(Instance *instance, VkPhysicalDevice handle)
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
    judge(physical);
    return physical;
}

const PhysicalDevice *physical_device_of(VkPhysicalDevice handle)
{
    Instance *instance = instance_of(handle);
    pthread_mutex_lock(&instance->physical_devices_lock);
    PhysicalDevice **place = &instance->physical_devices;
    while (*place && (*place)->handle != handle)
        place = &(*place)->next;
    if (!*place)
        *place = examine(instance, handle);
    const PhysicalDevice *physical = *place;
    pthread_mutex_unlock(&instance->physical_devices_lock);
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

static VkResult enumerate_extensions(VkPhysicalDevice handle, const char *layer, uint32_t *count,
                                     VkExtensionProperties *extensions)
{
    const PhysicalDevice *physical = physical_device_of(handle);
    if (!physical)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    bool only_ours = layer && strcmp(layer, LAYER_NAME) == 0;
    if (!only_ours && (!physical->taken_over || (layer && *layer)))
        return physical->instance->next.EnumerateDeviceExtensionProperties(handle, layer, count, extensions);

    uint32_t total = 0;
    for (size_t i = only_ours ? physical->extension_count : 0;
         i < physical->extension_count + COUNT_OF(offered); i++) {
        bool drivers = i < physical->extension_count;
        const VkExtensionProperties *row =
            drivers ? &physical->extensions[i] : &offered[i - physical->extension_count].properties;
        ExtensionSource source = extension_source(physical, row->extensionName);
        if (source == EXTENSION_ABSENT || drivers != (source == EXTENSION_FROM_BELOW))
            continue;
        if (extensions && total < *count)
            extensions[total] = *row;
        total++;
    }
    if (extensions && total > *count)
        return VK_INCOMPLETE;
    *count = total;
    return VK_SUCCESS;
}

/* We come first, being nearer to the application than the tools beneath. */
static VkResult get_tool_properties(VkPhysicalDevice handle, uint32_t *count,
                                    VkPhysicalDeviceToolProperties *tools)
{
    const PhysicalDevice *physical = physical_device_of(handle);
    if (!physical)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const InstanceDispatch *next = &physical->instance->next;
    PFN_vkGetPhysicalDeviceToolProperties get = physical->api_version >= VK_API_VERSION_1_3
                                                    ? next->GetPhysicalDeviceToolProperties
                                                    : next->GetPhysicalDeviceToolPropertiesEXT;
    if (!physical->taken_over)
        return get(handle, count, tools);
    if (tools && !*count)
        return VK_INCOMPLETE;
    if (tools) {
        *tools = (VkPhysicalDeviceToolProperties){
            .sType = tools->sType,
            .pNext = tools->pNext,
            .name = "Coppice",
            .version = COPPICE_VERSION,
            .purposes = VK_TOOL_PURPOSE_ADDITIONAL_FEATURES_BIT | VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT,
            .description = "Acceleration structures and ray queries by compute shaders",
            .layer = LAYER_NAME,
        };
    }
    uint32_t others = 0;
    VkResult result = get(handle, &others, NULL);
    if (tools && result == VK_SUCCESS && others) {
        others = *count - 1;
        result = others ? get(handle, &others, tools + 1) : VK_INCOMPLETE;
    }
    *count = others + 1;
    return result;
}

const Hook physical_device_hooks[] = {
    HOOK(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
    HOOK(vkGetPhysicalDeviceToolProperties, get_tool_properties),
    {0},
};
