/* The features, limits and formats of a device that we take over. */
#include "layer/buffer.h"
#include "layer/physical_device.h"
#include "layer/tables.h"

#include <string.h>

VkPhysicalDeviceAccelerationStructureFeaturesKHR structure_features(const PhysicalDevice *physical)
{
    return (VkPhysicalDeviceAccelerationStructureFeaturesKHR){
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .accelerationStructure = VK_TRUE,
        .accelerationStructureCaptureReplay = physical->address_features.bufferDeviceAddressCaptureReplay,
        .accelerationStructureIndirectBuild = VK_TRUE,
        .descriptorBindingAccelerationStructureUpdateAfterBind =
            physical->indexing_features.descriptorBindingStorageBufferUpdateAfterBind,
    };
}

/* Overwrites what follows sType and pNext, with zeroes if there is no source. */
static void fill_body(VkBaseOutStructure *link, const void *source)
{
    size_t size = chained_struct_size(link->sType) - sizeof *link;
    if (source)
        memcpy(link + 1, (const char *)source + sizeof *link, size);
    else
        memset(link + 1, 0, size);
}

static void get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    instance_of(handle)->next.GetPhysicalDeviceFeatures2(handle, features);
    const PhysicalDevice *physical = physical_device_taken_over(handle);
    for (VkBaseOutStructure *link = features->pNext; physical && link; link = link->pNext) {
        switch (link->sType) {
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR: {
            const VkPhysicalDeviceAccelerationStructureFeaturesKHR ours = structure_features(physical);
            fill_body(link, &ours);
            break;
        }
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR:
            fill_body(link, &(VkPhysicalDeviceRayQueryFeaturesKHR){.rayQuery = VK_TRUE});
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR:
            fill_body(link, &(VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR){.rayTracingMaintenance1 =
                                                                                     VK_TRUE});
            break;
#ifdef VK_KHR_ray_tracing_position_fetch
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR:
            fill_body(link, &(VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR){.rayTracingPositionFetch =
                                                                                      VK_TRUE});
            break;
#endif
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES:
            fill_body(link, &physical->indexing_features);
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT:
            /* A secondary command buffer could not suspend an inherited condition round its builds. */
            ((VkPhysicalDeviceConditionalRenderingFeaturesEXT *)link)->inheritedConditionalRendering =
                VK_FALSE;
            break;
        default:
            if (is_hidden_feature_struct(link->sType))
                fill_body(link, NULL);
        }
    }
}

/* A structure descriptor uses up a storage buffer, so the two kinds share each of the driver's limits. */
static uint32_t structures_share(uint32_t storage_buffers)
{
    return storage_buffers / 2;
}

/* Takes `share` out of a limit on several kinds of resource, but leaves what Vulkan guarantees. */
static void share_total(uint32_t *total, uint32_t share, uint32_t guaranteed)
{
    if (*total > guaranteed)
        *total -= *total - guaranteed < share ? *total - guaranteed : share;
}

static void share_limits(uint32_t *per_stage, uint32_t *per_set, uint32_t *resources, uint32_t guaranteed)
{
    uint32_t share = structures_share(*per_stage);
    *per_stage -= share;
    *per_set -= structures_share(*per_set);
    share_total(resources, share, guaranteed);
}

#define SHARE_UPDATE_AFTER_BIND_LIMITS(limits)                                                               \
    share_limits(&(limits)->maxPerStageDescriptorUpdateAfterBindStorageBuffers,                              \
                 &(limits)->maxDescriptorSetUpdateAfterBindStorageBuffers,                                   \
                 &(limits)->maxPerStageUpdateAfterBindResources, 500000)

static void adjust_core_properties(VkPhysicalDeviceProperties *properties)
{
    /* Only a later minor version brings commands that we don't know. */
    if (VK_API_VERSION_MINOR(properties->apiVersion) > VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE))
        properties->apiVersion = VK_HEADER_VERSION_COMPLETE;
    VkPhysicalDeviceLimits *limits = &properties->limits;
    /* The guarantees are those of Vulkan 1.4. The outputs may be far fewer than the storage buffers. */
    uint32_t *outputs = &limits->maxFragmentCombinedOutputResources;
    uint32_t buffers = limits->maxPerStageDescriptorStorageBuffers;
    share_total(outputs, structures_share(buffers < *outputs ? buffers : *outputs), 16);
    share_limits(&limits->maxPerStageDescriptorStorageBuffers, &limits->maxDescriptorSetStorageBuffers,
                 &limits->maxPerStageResources, 200);
}

static VkPhysicalDeviceAccelerationStructurePropertiesKHR structure_properties(const PhysicalDevice *physical)
{
    const VkPhysicalDeviceLimits *limits = &physical->properties.limits;
    const VkPhysicalDeviceDescriptorIndexingProperties *indexing = &physical->indexing_properties;
    return (VkPhysicalDeviceAccelerationStructurePropertiesKHR){
        .maxGeometryCount = COPPICE_MAX_GEOMETRIES,
        .maxInstanceCount = COPPICE_MAX_INSTANCES,
        .maxPrimitiveCount = COPPICE_MAX_PRIMITIVES,
        .maxPerStageDescriptorAccelerationStructures =
            structures_share(limits->maxPerStageDescriptorStorageBuffers),
        .maxDescriptorSetAccelerationStructures = structures_share(limits->maxDescriptorSetStorageBuffers),
        .maxPerStageDescriptorUpdateAfterBindAccelerationStructures =
            structures_share(indexing->maxPerStageDescriptorUpdateAfterBindStorageBuffers),
        .maxDescriptorSetUpdateAfterBindAccelerationStructures =
            structures_share(indexing->maxDescriptorSetUpdateAfterBindStorageBuffers),
        .minAccelerationStructureScratchOffsetAlignment = COPPICE_SCRATCH_ALIGNMENT,
    };
}

static void get_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties *properties)
{
    instance_of(handle)->next.GetPhysicalDeviceProperties(handle, properties);
    if (physical_device_taken_over(handle))
        adjust_core_properties(properties);
}

static void get_properties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *properties)
{
    instance_of(handle)->next.GetPhysicalDeviceProperties2(handle, properties);
    const PhysicalDevice *physical = physical_device_taken_over(handle);
    if (!physical)
        return;
    adjust_core_properties(&properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR) {
            const VkPhysicalDeviceAccelerationStructurePropertiesKHR ours = structure_properties(physical);
            fill_body(link, &ours);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES) {
            fill_body(link, &physical->indexing_properties);
            SHARE_UPDATE_AFTER_BIND_LIMITS((VkPhysicalDeviceDescriptorIndexingProperties *)link);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) {
            SHARE_UPDATE_AFTER_BIND_LIMITS((VkPhysicalDeviceVulkan12Properties *)link);
        }
    }
}

static VkFormatFeatureFlags2 buffer_features(VkFormat format, VkFormatFeatureFlags2 drivers)
{
    const VkFormatFeatureFlags2 vertices = VK_FORMAT_FEATURE_2_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR;
    return coppice_vertex_format_supported(format) ? drivers | vertices : drivers & ~vertices;
}

static void get_format_properties(VkPhysicalDevice handle, VkFormat format, VkFormatProperties *properties)
{
    instance_of(handle)->next.GetPhysicalDeviceFormatProperties(handle, format, properties);
    if (physical_device_taken_over(handle))
        properties->bufferFeatures =
            (VkFormatFeatureFlags)buffer_features(format, properties->bufferFeatures);
}

static void get_format_properties2(VkPhysicalDevice handle, VkFormat format, VkFormatProperties2 *properties)
{
    instance_of(handle)->next.GetPhysicalDeviceFormatProperties2(handle, format, properties);
    if (!physical_device_taken_over(handle))
        return;
    VkFormatFeatureFlags *narrow = &properties->formatProperties.bufferFeatures;
    *narrow = (VkFormatFeatureFlags)buffer_features(format, *narrow);
    VkFormatProperties3 *wide = (void *)chain_find(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
    if (wide)
        wide->bufferFeatures = buffer_features(format, wide->bufferFeatures);
}

static void get_external_buffer_properties(VkPhysicalDevice handle,
                                           const VkPhysicalDeviceExternalBufferInfo *given,
                                           VkExternalBufferProperties *properties)
{
    const Instance *instance = instance_of(handle);
    VkPhysicalDeviceExternalBufferInfo info = *given;
    Arena arena;
    arena_begin(&arena, &instance->allocator);
    if (physical_device_taken_over(handle))
        buffer_usage_translate(&arena, &info, &info.usage);
    instance->next.GetPhysicalDeviceExternalBufferProperties(handle, &info, properties);
    arena_end(&arena);
}

const Hook properties_hooks[] = {
    HOOK(vkGetPhysicalDeviceFeatures2, get_features),
    HOOK(vkGetPhysicalDeviceProperties, get_properties),
    HOOK(vkGetPhysicalDeviceProperties2, get_properties2),
    HOOK(vkGetPhysicalDeviceFormatProperties, get_format_properties),
    HOOK(vkGetPhysicalDeviceFormatProperties2, get_format_properties2),
    HOOK(vkGetPhysicalDeviceExternalBufferProperties, get_external_buffer_properties),
    {0},
};
