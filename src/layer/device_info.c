#include "layer/device_info.h"

#include "layer/device/hidden_extensions.h"
#include "layer/kernel_features.h"

#include <string.h>

static void log_absence(const PhysicalDevice *physical, const char *what, const char *name)
{
    const HiddenExtension *hidden =
        driver_has_extension(physical, name) ? hidden_extension_named(name) : NULL;
    instance_log(physical->instance, COPPICE_LOG_ERROR, "%s: %s%s is not available%s%s",
                 physical->properties.deviceName, what, name, hidden ? ": " : "",
                 hidden ? hidden->reason : "");
}

static VkResult translate_extensions(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                     Enabled *enabled)
{
    const char *needed[MAX_KERNEL_EXTENSIONS + 2];
    uint32_t needed_count = kernel_features_extensions(physical, needed);
    if (physical->api_version < VK_API_VERSION_1_2) {
        needed[needed_count++] = VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME;
        needed[needed_count++] = VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME;
    }
    const char **names = arena_allocate(arena, (info->enabledExtensionCount + needed_count) * sizeof *names);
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
            log_absence(physical, "", name);
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        }
    }
    for (uint32_t i = 0; enabled->ray_tracing && i < needed_count; i++)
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
    return NULL;
}

/* Whether the first feature of a struct, the one that names its extension, is on. */
static bool first_feature(const VkBaseInStructure *link)
{
    return *(const VkBool32 *)(link + 1);
}

/* The features of descriptor indexing lie in the same order in their own struct and in that of Vulkan 1.2. */
static bool asks_for_more_indexing(const PhysicalDevice *physical, const void *chain)
{
    typedef VkPhysicalDeviceDescriptorIndexingFeatures Own;
    typedef VkPhysicalDeviceVulkan12Features Core;
    const char *own = chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    const char *core = chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const size_t first = offsetof(Own, shaderInputAttachmentArrayDynamicIndexing);
    const size_t shift = offsetof(Core, shaderInputAttachmentArrayDynamicIndexing) - first;
    for (size_t at = first; at <= offsetof(Own, runtimeDescriptorArray); at += sizeof(VkBool32)) {
        const bool asked =
            (own && *(const VkBool32 *)(own + at)) || (core && *(const VkBool32 *)(core + shift + at));
        if (asked && !*(const VkBool32 *)((const char *)&physical->indexing_features + at))
            return true;
    }
    return false;
}

/* The extension, hidden or listed by us alone, of which a feature is asked for; or NULL. */
static const char *extension_of_refused_feature(const PhysicalDevice *physical, const void *chain)
{
    for (const VkBaseInStructure *link = chain; link; link = link->pNext) {
        const HiddenExtension *hidden = hidden_extension_of(link->sType);
        if (hidden && first_feature(link))
            return hidden->name;
    }
    const char *indexing = VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME;
    return !driver_has_extension(physical, indexing) && asks_for_more_indexing(physical, chain) ? indexing
                                                                                                : NULL;
}

/* Whoever enables the extension that we list must set descriptorIndexing (VUID 02833), which the driver would
 * refuse. It stands for no feature of its own. */
static void drop_indexing_stand_in(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    if (physical->api_version < VK_API_VERSION_1_2)
        chain_remove(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    VkPhysicalDeviceVulkan12Features *core =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (core)
        core->descriptorIndexing &= physical->descriptor_indexing;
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
static void enable_our_needs(Arena *arena, const PhysicalDevice *physical, const void *original,
                             VkDeviceCreateInfo *info)
{
    kernel_features_enable(arena, physical, info);
    enable_dynamic_indexing(arena, physical, info);
    VkBool32 non_uniform = physical->indexing_features.shaderStorageBufferArrayNonUniformIndexing;
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR *asked =
        chain_find(original, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR);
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

static VkResult translate_features(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                   Enabled *enabled)
{
    const VkBaseInStructure *original = info->pNext;
    const char *feature = refused_feature(physical, original);
    const char *extension = extension_of_refused_feature(physical, original);
    if (feature || extension) {
        log_absence(physical, feature ? "" : "a feature of ", feature ? feature : extension);
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    const VkPhysicalDeviceConditionalRenderingFeaturesEXT *conditions =
        chain_find(original, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT);
    enabled->inherited_conditions = conditions && conditions->inheritedConditionalRendering;

    for (const VkBaseInStructure *link = original; link; link = link->pNext)
        if (is_kept_from_driver(link->sType))
            chain_remove(arena, info, link->sType);
    if (enabled->ray_tracing)
        enable_our_needs(arena, physical, original, info);
    if (!driver_has_extension(physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME))
        drop_indexing_stand_in(arena, physical, info);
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
