#include "layer/device/properties.h"

#include "layer/core/chain.h"
#include "layer/core/descriptor_types.h"
#include "layer/core/hook.h"
#include "layer/core/shader_stages.h"
#include "layer/core/struct_sizes.h"
#include "layer/device/buffer_usage.h"
#include "layer/device/extensions.h"
#include "layer/device/lowering_hash.h"
#include "layer/device/takeover.h"
#include "shared/ray_pipeline.h"

#include <string.h>

VkPhysicalDeviceAccelerationStructureFeaturesKHR accel_struct_features(const PhysicalDevice *physical)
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

static const VkPhysicalDeviceRayTracingPipelineFeaturesKHR ray_pipeline_features = {
    .rayTracingPipeline = VK_TRUE,
    .rayTracingPipelineShaderGroupHandleCaptureReplay = VK_TRUE,
    .rayTracingPipelineShaderGroupHandleCaptureReplayMixed = VK_TRUE,
    .rayTracingPipelineTraceRaysIndirect = VK_TRUE,
    .rayTraversalPrimitiveCulling = VK_TRUE,
};

static const VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR maintenance1_features = {
    .rayTracingMaintenance1 = VK_TRUE,
    .rayTracingPipelineTraceRaysIndirect2 = VK_TRUE,
};

/* The base alignment, the stride and the attributes are Direct3D 12's, which vkd3d-proton needs. A record is
 * aligned for a vec4, which is more than the linked shader assumes. */
static const VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_pipeline_properties = {
    .shaderGroupHandleSize = sizeof(GroupHandle),
    .maxRayRecursionDepth = MAX_RAY_RECURSION_DEPTH,
    .maxShaderGroupStride = 4096,
    .shaderGroupBaseAlignment = 64,
    .shaderGroupHandleCaptureReplaySize = sizeof(GroupHandle),
    .maxRayDispatchInvocationCount = MAX_LAUNCH_SIZE,
    .shaderGroupHandleAlignment = 16,
    .maxRayHitAttributeSize = 32,
};

/* The NV struct is the start of this one. */
static const VkPhysicalDeviceRayTracingInvocationReorderPropertiesEXT reorder_properties = {
    .rayTracingInvocationReorderReorderingHint = VK_RAY_TRACING_INVOCATION_REORDER_MODE_NONE_NV,
    .maxShaderBindingTableRecordIndex = UINT32_MAX,
};

/* Overwrites what follows sType and pNext. */
static void fill_body(VkBaseOutStructure *node, const void *source)
{
    memcpy(node + 1, (const char *)source + sizeof *node, chained_struct_size(node->sType) - sizeof *node);
}

/* A struct of unknown size has at least one feature, the one that switches its extension on. */
static void clear_features(VkBaseOutStructure *node)
{
    const size_t size = chained_struct_size(node->sType);
    memset(node + 1, 0, size ? size - sizeof *node : sizeof(VkBool32));
}

typedef struct ChainQuery {
    VkPhysicalDevice handle;
    void *head;
} ChainQuery;

static void query_next_features(void *user)
{
    const ChainQuery *query = user;
    instance_of(query->handle)->next.GetPhysicalDeviceFeatures2(query->handle, query->head);
}

static void query_next_properties(void *user)
{
    const ChainQuery *query = user;
    instance_of(query->handle)->next.GetPhysicalDeviceProperties2(query->handle, query->head);
}

/* Has the driver fill in its part of a chain. Returns NULL if the layer has nothing to add. */
static const PhysicalDevice *query_driver(void (*query_next)(void *query), ChainQuery query)
{
    const PhysicalDevice *physical = physical_device_taken_over(query.handle);
    if (physical)
        chain_query_without(query.head, is_answered_by_layer, query_next, &query);
    else
        query_next(&query);
    return physical;
}

/* Of an extension of ours that has no branch here, the first feature is on and the others are off. */
static void fill_features(const PhysicalDevice *physical, VkBaseOutStructure *node)
{
    if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR) {
        const VkPhysicalDeviceAccelerationStructureFeaturesKHR features = accel_struct_features(physical);
        fill_body(node, &features);
    } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES) {
        fill_body(node, &physical->indexing_features);
    } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR) {
        fill_body(node, &ray_pipeline_features);
    } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR) {
        fill_body(node, &maintenance1_features);
    } else if (is_answered_by_layer(node->sType)) {
        clear_features(node);
        *(VkBool32 *)(node + 1) = is_layer_extension_struct(node->sType);
    }
}

static VKAPI_ATTR void VKAPI_CALL get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *features)
{
    const PhysicalDevice *physical = query_driver(query_next_features, (ChainQuery){handle, features});
    for (VkBaseOutStructure *node = features->pNext; physical && node; node = node->pNext)
        fill_features(physical, node);
}

/* An acceleration structure descriptor is a storage buffer to the driver, so the two kinds draw on the same
 * limits. */
static VkPhysicalDeviceAccelerationStructurePropertiesKHR
accel_struct_properties(const PhysicalDevice *physical)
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

static VkPhysicalDeviceRayTracingPropertiesNV nv_properties(const PhysicalDevice *physical)
{
    const VkPhysicalDeviceAccelerationStructurePropertiesKHR limits = accel_struct_properties(physical);
    return (VkPhysicalDeviceRayTracingPropertiesNV){
        .shaderGroupHandleSize = ray_pipeline_properties.shaderGroupHandleSize,
        .maxRecursionDepth = ray_pipeline_properties.maxRayRecursionDepth,
        .maxShaderGroupStride = ray_pipeline_properties.maxShaderGroupStride,
        .shaderGroupBaseAlignment = ray_pipeline_properties.shaderGroupBaseAlignment,
        .maxGeometryCount = limits.maxGeometryCount,
        .maxInstanceCount = limits.maxInstanceCount,
        .maxTriangleCount = limits.maxPrimitiveCount,
        .maxDescriptorSetAccelerationStructures = limits.maxDescriptorSetAccelerationStructures,
    };
}

/* Ray stages have the subgroup operations of the compute stage. But they share one shader, so none can have a
 * subgroup size of its own, and the driver cannot generate their traces. */
static void correct_stages(VkBaseOutStructure *node)
{
    switch ((uint32_t)node->sType) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES:
        ((VkPhysicalDeviceSubgroupProperties *)node)->supportedStages |= RAY_STAGES;
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES:
        ((VkPhysicalDeviceVulkan11Properties *)node)->subgroupSupportedStages |= RAY_STAGES;
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES:
        ((VkPhysicalDeviceSubgroupSizeControlProperties *)node)->requiredSubgroupSizeStages &= ~RAY_STAGES;
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES:
        ((VkPhysicalDeviceVulkan13Properties *)node)->requiredSubgroupSizeStages &= ~RAY_STAGES;
        break;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_PROPERTIES_EXT: {
        VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT *generated = (void *)node;
        generated->supportedIndirectCommandsShaderStages &= ~RAY_STAGES;
        generated->supportedIndirectCommandsShaderStagesPipelineBinding &= ~RAY_STAGES;
        generated->supportedIndirectCommandsShaderStagesShaderBinding &= ~RAY_STAGES;
        break;
    }
    default:
        break;
    }
}

static VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice handle,
                                                 VkPhysicalDeviceProperties2 *properties)
{
    const PhysicalDevice *physical = query_driver(query_next_properties, (ChainQuery){handle, properties});
    for (VkBaseOutStructure *node = properties->pNext; physical && node; node = node->pNext) {
        if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR) {
            const VkPhysicalDeviceAccelerationStructurePropertiesKHR ours = accel_struct_properties(physical);
            fill_body(node, &ours);
        } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES) {
            fill_body(node, &physical->indexing_properties);
        } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR) {
            fill_body(node, &ray_pipeline_properties);
        } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PROPERTIES_NV) {
            const VkPhysicalDeviceRayTracingPropertiesNV ours = nv_properties(physical);
            fill_body(node, &ours);
        } else if (node->sType ==
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_PROPERTIES_EXT ||
                   node->sType ==
                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_INVOCATION_REORDER_PROPERTIES_NV) {
            fill_body(node, &reorder_properties);
        } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT) {
            VkPhysicalDeviceDescriptorBufferPropertiesEXT *buffers = (void *)node;
            buffers->accelerationStructureDescriptorSize = physical->robust_storage_descriptor_size;
            buffers->accelerationStructureCaptureReplayDescriptorDataSize = sizeof(VkDeviceAddress);
        } else if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT) {
            VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT *identifiers = (void *)node;
            if (driver_has_extension(physical, VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME))
                mix_in_lowering_hash(identifiers->shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE);
        } else {
            correct_stages(node);
        }
    }
}

static VkFormatFeatureFlags2 buffer_features(VkFormat format, VkFormatFeatureFlags2 driver_features)
{
    const VkFormatFeatureFlags2 vertex_buffer =
        VK_FORMAT_FEATURE_2_ACCELERATION_STRUCTURE_VERTEX_BUFFER_BIT_KHR;
    return coppice_vertex_format_supported(format) ? driver_features | vertex_buffer
                                                   : driver_features & ~vertex_buffer;
}

static VKAPI_ATTR void VKAPI_CALL get_format_properties(VkPhysicalDevice handle, VkFormat format,
                                                        VkFormatProperties *properties)
{
    instance_of(handle)->next.GetPhysicalDeviceFormatProperties(handle, format, properties);
    if (physical_device_taken_over(handle))
        properties->bufferFeatures =
            (VkFormatFeatureFlags)buffer_features(format, properties->bufferFeatures);
}

static VKAPI_ATTR void VKAPI_CALL get_format_properties2(VkPhysicalDevice handle, VkFormat format,
                                                         VkFormatProperties2 *properties)
{
    instance_of(handle)->next.GetPhysicalDeviceFormatProperties2(handle, format, properties);
    if (!physical_device_taken_over(handle))
        return;
    VkFormatFeatureFlags *features = &properties->formatProperties.bufferFeatures;
    *features = (VkFormatFeatureFlags)buffer_features(format, *features);
    VkFormatProperties3 *properties3 =
        (void *)chain_find(properties->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3);
    if (properties3)
        properties3->bufferFeatures = buffer_features(format, properties3->bufferFeatures);
}

static VKAPI_ATTR void VKAPI_CALL
get_external_buffer_properties(VkPhysicalDevice handle, const VkPhysicalDeviceExternalBufferInfo *app_info,
                               VkExternalBufferProperties *properties)
{
    const Instance *instance = instance_of(handle);
    VkPhysicalDeviceExternalBufferInfo info = *app_info;
    Arena arena;
    arena_begin(&arena, &instance->allocator);
    if (physical_device_taken_over(handle))
        buffer_usage_translate(&arena, &info, &info.usage);
    instance->next.GetPhysicalDeviceExternalBufferProperties(handle, &info, properties);
    arena_end(&arena);
}

static VKAPI_ATTR VkDeviceSize VKAPI_CALL get_descriptor_size(VkPhysicalDevice handle, VkDescriptorType type)
{
    if (is_accel_struct_descriptor(type) && physical_device_taken_over(handle))
        type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    return instance_of(handle)->next.GetPhysicalDeviceDescriptorSizeEXT(handle, type);
}

const Hook properties_hooks[] = {
    HOOK(vkGetPhysicalDeviceDescriptorSizeEXT, get_descriptor_size),
    HOOK(vkGetPhysicalDeviceFeatures2, get_features),
    HOOK(vkGetPhysicalDeviceProperties2, get_properties),
    HOOK(vkGetPhysicalDeviceFormatProperties, get_format_properties),
    HOOK(vkGetPhysicalDeviceFormatProperties2, get_format_properties2),
    HOOK(vkGetPhysicalDeviceExternalBufferProperties, get_external_buffer_properties),
    {0},
};
