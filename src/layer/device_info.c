#include "layer/device_info.h"

#include "layer/tables.h"

#include <string.h>

static const VkStructureType our_feature_structs[] = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR,
#ifdef VK_KHR_ray_tracing_position_fetch
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR,
#endif
};

static VkResult translate_extensions(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                     Enabled *enabled)
{
    static const char *const needed[] = {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME,
                                         VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME};
    const char **names =
        arena_allocate(arena, (info->enabledExtensionCount + COUNT_OF(needed)) * sizeof *names);
    if (!names)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        switch (extension_source(physical, name)) {
        case EXTENSION_FROM_BELOW:
            names[count++] = name;
            break;
        case EXTENSION_RAY_TRACING:
            enabled->ray_tracing = true;
            enabled->maintenance1 |= strcmp(name, VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME) == 0;
            break;
        case EXTENSION_STAND_IN:
            enabled->our_deferred_operations |=
                strcmp(name, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME) == 0;
            break;
        case EXTENSION_ABSENT:
            instance_log(physical->instance, COPPICE_LOG_ERROR, "%s: %s is not available",
                         physical->properties.deviceName, name);
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        }
    }
    if (enabled->ray_tracing && physical->api_version < VK_API_VERSION_1_2)
        for (size_t i = 0; i < COUNT_OF(needed); i++)
            if (driver_has_extension(physical, needed[i]) && !names_include(names, count, needed[i]))
                names[count++] = needed[i];
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount = count;
    return VK_SUCCESS;
}

/* The name of a feature that is asked for and not offered, or NULL. */
static const char *refused_feature(const PhysicalDevice *physical, const void *chain)
{
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR offered = structure_features(physical);
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR *asked = chain_find(chain, offered.sType);
    if (asked && asked->accelerationStructureHostCommands)
        return "accelerationStructureHostCommands";
    if (asked && asked->accelerationStructureCaptureReplay && !offered.accelerationStructureCaptureReplay)
        return "accelerationStructureCaptureReplay";
    if (asked && asked->descriptorBindingAccelerationStructureUpdateAfterBind &&
        !offered.descriptorBindingAccelerationStructureUpdateAfterBind)
        return "descriptorBindingAccelerationStructureUpdateAfterBind";
    const VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR *maintenance =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR);
    if (maintenance && maintenance->rayTracingPipelineTraceRaysIndirect2)
        return "rayTracingPipelineTraceRaysIndirect2";
    const VkPhysicalDeviceConditionalRenderingFeaturesEXT *conditions =
        chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT);
    if (conditions && conditions->inheritedConditionalRendering)
        return "inheritedConditionalRendering";
    return NULL;
}

/* Shaders may index an array of structures in any way, and those are storage buffers to the driver. */
static void enable_dynamic_indexing(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    VkPhysicalDeviceFeatures2 *chained =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    VkPhysicalDeviceFeatures *features;
    if (chained) {
        features = &chained->features;
    } else {
        static const VkPhysicalDeviceFeatures none;
        features = arena_copy(arena, info->pEnabledFeatures ? info->pEnabledFeatures : &none, sizeof none);
        info->pEnabledFeatures = features;
    }
    if (features)
        features->shaderStorageBufferArrayDynamicIndexing |=
            physical->features.shaderStorageBufferArrayDynamicIndexing;
}

/* A feature must be set in the struct of Vulkan 1.2 if that is in the chain, and otherwise in its own. */
static void enable_our_needs(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    enable_dynamic_indexing(arena, physical, info);
    VkBool32 non_uniform = physical->indexing_features.shaderStorageBufferArrayNonUniformIndexing;
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR *asked =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR);
    VkBool32 after_bind = asked && asked->descriptorBindingAccelerationStructureUpdateAfterBind;

    VkPhysicalDeviceVulkan12Features *core =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (core) {
        core->bufferDeviceAddress = VK_TRUE;
        core->shaderStorageBufferArrayNonUniformIndexing |= non_uniform;
        core->descriptorBindingStorageBufferUpdateAfterBind |= after_bind;
        return;
    }
    VkPhysicalDeviceBufferDeviceAddressFeatures *address =
        chain_edit_or_add(arena, info, physical->address_features.sType);
    if (address)
        address->bufferDeviceAddress = VK_TRUE;
    VkPhysicalDeviceDescriptorIndexingFeatures *indexing =
        non_uniform || after_bind ? chain_edit_or_add(arena, info, physical->indexing_features.sType) : NULL;
    if (indexing) {
        indexing->shaderStorageBufferArrayNonUniformIndexing |= non_uniform;
        indexing->descriptorBindingStorageBufferUpdateAfterBind |= after_bind;
    }
}

/* Whether the first feature of a struct, the one that names its extension, is on. */
static bool first_feature(const VkBaseInStructure *link)
{
    return *(const VkBool32 *)(link + 1);
}

static VkResult translate_features(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                   const Enabled *enabled)
{
    const VkBaseInStructure *original = info->pNext;
    const char *refused = refused_feature(physical, original);
    for (const VkBaseInStructure *link = original; link && !refused; link = link->pNext) {
        if (!is_hidden_feature_struct(link->sType))
            continue;
        if (first_feature(link))
            refused = "a feature of a hidden extension";
        chain_remove(arena, info, link->sType);
    }
    if (refused) {
        instance_log(physical->instance, COPPICE_LOG_ERROR, "%s: %s is not available",
                     physical->properties.deviceName, refused);
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    if (enabled->ray_tracing)
        enable_our_needs(arena, physical, info);
    for (size_t i = 0; i < COUNT_OF(our_feature_structs); i++)
        chain_remove(arena, info, our_feature_structs[i]);
    if (physical->api_version < VK_API_VERSION_1_2 &&
        !driver_has_extension(physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME))
        chain_remove(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    return arena->failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

VkResult device_info_translate(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                               Enabled *enabled)
{
    *enabled = (Enabled){0};
    VkResult result = translate_extensions(arena, physical, info, enabled);
    return result == VK_SUCCESS && physical->taken_over ? translate_features(arena, physical, info, enabled)
                                                        : result;
}
