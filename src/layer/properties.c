/* The features, limits and formats of a device that we take over. */
#include "layer/buffer.h"
#include "layer/device/hidden_extensions.h"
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

/* Overwrites what follows sType and pNext. */
static void fill_body(VkBaseOutStructure *link, const void *source)
{
    memcpy(link + 1, (const char *)source + sizeof *link, chained_struct_size(link->sType) - sizeof *link);
}

/* Of a struct that we don't know, we can be sure only of the first feature, which stands for its extension.
 */
static void clear_features(VkBaseOutStructure *link)
{
    const size_t size = chained_struct_size(link->sType);
    memset(link + 1, 0, size ? size - sizeof *link : sizeof(VkBool32));
}

typedef struct Query {
    VkPhysicalDevice handle;
    void *head;
} Query;

static void ask_for_features(void *user)
{
    const Query *query = user;
    instance_of(query->handle)->next.GetPhysicalDeviceFeatures2(query->handle, query->head);
}

static void ask_for_properties(void *user)
{
    const Query *query = user;
    instance_of(query->handle)->next.GetPhysicalDeviceProperties2(query->handle, query->head);
}

/* Has the driver fill in its part of a chain. Returns NULL if that is all of it. */
static const PhysicalDevice *ask_driver(void (*ask)(void *query), Query query)
{
    const PhysicalDevice *physical = physical_device_taken_over(query.handle);
    if (physical)
        chain_query_without(query.head, is_kept_from_driver, ask, &query);
    else
        ask(&query);
    return physical;
}

static void get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    const PhysicalDevice *physical = ask_driver(ask_for_features, (Query){handle, features});
    for (VkBaseOutStructure *link = features->pNext; physical && link; link = link->pNext) {
        switch ((uint32_t)link->sType) {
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
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR:
            fill_body(link, &(VkPhysicalDeviceRayTracingPositionFetchFeaturesKHR){.rayTracingPositionFetch =
                                                                                      VK_TRUE});
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES:
            fill_body(link, &physical->indexing_features);
            break;
        default:
            if (hidden_extension_of(link->sType))
                clear_features(link);
        }
    }
}

/* A structure descriptor is a storage buffer to the driver, so the two kinds draw on the same limits. */
static VkPhysicalDeviceAccelerationStructurePropertiesKHR structure_properties(const PhysicalDevice *physical)
{
    const VkPhysicalDeviceLimits *limits = &physical->properties.limits;
    const VkPhysicalDeviceDescriptorIndexingProperties *indexing = &physical->indexing_properties;
    return (VkPhysicalDeviceAccelerationStructurePropertiesKHR){
        .maxGeometryCount = COPPICE_MAX_GEOMETRIES,
        .maxInstanceCount = COPPICE_MAX_INSTANCES,
        .maxPrimitiveCount = COPPICE_MAX_PRIMITIVES,
        .maxPerStageDescriptorAccelerationStructures = limits->maxPerStageDescriptorStorageBuffers,
        .maxDescriptorSetAccelerationStructures = limits->maxDescriptorSetStorageBuffers,
        .maxPerStageDescriptorUpdateAfterBindAccelerationStructures =
            indexing->maxPerStageDescriptorUpdateAfterBindStorageBuffers,
        .maxDescriptorSetUpdateAfterBindAccelerationStructures =
            indexing->maxDescriptorSetUpdateAfterBindStorageBuffers,
        .minAccelerationStructureScratchOffsetAlignment = COPPICE_SCRATCH_ALIGNMENT,
    };
}

static void get_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *properties)
{
    const PhysicalDevice *physical = ask_driver(ask_for_properties, (Query){handle, properties});
    for (VkBaseOutStructure *link = properties->pNext; physical && link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR) {
            const VkPhysicalDeviceAccelerationStructurePropertiesKHR ours = structure_properties(physical);
            fill_body(link, &ours);
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES) {
            fill_body(link, &physical->indexing_properties);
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
    HOOK(vkGetPhysicalDeviceProperties2, get_properties),
    HOOK(vkGetPhysicalDeviceFormatProperties, get_format_properties),
    HOOK(vkGetPhysicalDeviceFormatProperties2, get_format_properties2),
    HOOK(vkGetPhysicalDeviceExternalBufferProperties, get_external_buffer_properties),
    {0},
};
