#include "layer/device/create_info.h"

#include "layer/core/chain.h"
#include "layer/core/log.h"
#include "layer/core/names.h"
#include "layer/device/extensions.h"
#include "layer/device/hidden_extensions.h"
#include "layer/device/kernel_features.h"
#include "layer/device/properties.h"

static void log_unavailable(const PhysicalDevice *physical, const char *what, const char *name)
{
    const HiddenExtension *hidden =
        driver_has_extension(physical, name) ? hidden_extension_named(name) : NULL;
    instance_log(physical->instance, COPPICE_LOG_ERROR, "%s: %s%s is not available%s%s",
                 physical->properties.deviceName, what, name, hidden ? ": " : "",
                 hidden ? hidden->reason : "");
}

/* Programs as old as VK_NV_ray_tracing use VK_EXT_buffer_device_address, which a device must not enable
 * beside the KHR extension or the core feature that we need. */
static bool replaces_ext_buffer_addresses(const PhysicalDevice *physical, const VkDeviceCreateInfo *info)
{
    const char *const *names = info->ppEnabledExtensionNames;
    return physical->taken_over &&
           driver_has_extension(physical, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) &&
           names_include(names, info->enabledExtensionCount, VK_NV_RAY_TRACING_EXTENSION_NAME) &&
           names_include(names, info->enabledExtensionCount, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
}

static VkResult translate_extensions(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                     EnabledFeatures *enabled)
{
    const char *needed[MAX_KERNEL_EXTENSIONS + 4];
    uint32_t needed_count = kernel_features_extensions(physical, needed);
    if (physical->api_version < VK_API_VERSION_1_2) {
        needed[needed_count++] = VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME;
        needed[needed_count++] = VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME;
        /* Linked shaders are SPIR-V 1.4, on which VK_NV_ray_tracing does not depend. */
        needed[needed_count++] = VK_KHR_SPIRV_1_4_EXTENSION_NAME;
        needed[needed_count++] = VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME;
    }
    enabled->ext_buffer_addresses = replaces_ext_buffer_addresses(physical, info);
    const char **names = arena_allocate(arena, (info->enabledExtensionCount + needed_count) * sizeof *names);
    if (!names)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        switch (extension_source(physical, name)) {
        case EXTENSION_PASSED_THROUGH:
            if (!enabled->ext_buffer_addresses ||
                strcmp(name, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) != 0)
                names[count++] = name;
            break;
        case EXTENSION_RAY_TRACING:
            enabled->ray_tracing = true;
            enabled->ray_pipelines |= strcmp(name, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME) == 0;
            enabled->nv_ray_tracing |= strcmp(name, VK_NV_RAY_TRACING_EXTENSION_NAME) == 0;
            enabled->maintenance1 |= strcmp(name, VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME) == 0;
            break;
        case EXTENSION_EMULATED:
            enabled->emulated_deferred_operations |=
                strcmp(name, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME) == 0;
            break;
        case EXTENSION_UNAVAILABLE:
            log_unavailable(physical, "", name);
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        }
    }
    enabled->ray_pipelines |= enabled->nv_ray_tracing;
    /* The driver's operations would know nothing of our pipelines, so we make our own even where it could.
     * Only ARM's data graphs would hand one to the driver. */
    enabled->emulated_deferred_operations |=
        enabled->ray_pipelines &&
        names_include(names, count, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME) &&
        !names_include(names, count, "VK_ARM_data_graph");
    enabled->address_commands = names_include(names, count, VK_KHR_DEVICE_ADDRESS_COMMANDS_EXTENSION_NAME);
    enabled->descriptor_heaps = names_include(names, count, VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME);
    enabled->descriptor_buffers = names_include(names, count, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME);
    for (uint32_t i = 0; enabled->ray_tracing && i < needed_count; i++)
        if (driver_has_extension(physical, needed[i]) && !names_include(names, count, needed[i]))
            names[count++] = needed[i];
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount = count;
    return VK_SUCCESS;
}

/* The first feature of the emulated VK_EXT_descriptor_indexing that is requested and that the driver lacks,
 * or NULL. They lie in the same order in the extension's struct and in VkPhysicalDeviceVulkan12Features. */
static const char *missing_indexing_feature(const PhysicalDevice *physical, const void *chain)
{
    static const char *const names[] = {
        "shaderInputAttachmentArrayDynamicIndexing",
        "shaderUniformTexelBufferArrayDynamicIndexing",
        "shaderStorageTexelBufferArrayDynamicIndexing",
        "shaderUniformBufferArrayNonUniformIndexing",
        "shaderSampledImageArrayNonUniformIndexing",
        "shaderStorageBufferArrayNonUniformIndexing",
        "shaderStorageImageArrayNonUniformIndexing",
        "shaderInputAttachmentArrayNonUniformIndexing",
        "shaderUniformTexelBufferArrayNonUniformIndexing",
        "shaderStorageTexelBufferArrayNonUniformIndexing",
        "descriptorBindingUniformBufferUpdateAfterBind",
        "descriptorBindingSampledImageUpdateAfterBind",
        "descriptorBindingStorageImageUpdateAfterBind",
        "descriptorBindingStorageBufferUpdateAfterBind",
        "descriptorBindingUniformTexelBufferUpdateAfterBind",
        "descriptorBindingStorageTexelBufferUpdateAfterBind",
        "descriptorBindingUpdateUnusedWhilePending",
        "descriptorBindingPartiallyBound",
        "descriptorBindingVariableDescriptorCount",
        "runtimeDescriptorArray",
    };
    typedef VkPhysicalDeviceDescriptorIndexingFeatures Extension;
    typedef VkPhysicalDeviceVulkan12Features Core;
    if (driver_has_extension(physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME))
        return NULL;
    const char *extension = chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    const char *core = chain_find(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const size_t first = offsetof(Extension, shaderInputAttachmentArrayDynamicIndexing);
    const size_t shift = offsetof(Core, shaderInputAttachmentArrayDynamicIndexing) - first;
    for (size_t i = 0, at = first; i < COUNT_OF(names); i++, at += sizeof(VkBool32)) {
        const bool requested = (extension && *(const VkBool32 *)(extension + at)) ||
                               (core && *(const VkBool32 *)(core + shift + at));
        if (requested && !*(const VkBool32 *)((const char *)&physical->indexing_features + at))
            return names[i];
    }
    return NULL;
}

/* The name of a feature that is requested and not offered, or NULL. */
static const char *unsupported_feature(const PhysicalDevice *physical, const void *chain)
{
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR offered = accel_struct_features(physical);
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR *requested = chain_find(chain, offered.sType);
    if (requested && requested->accelerationStructureHostCommands)
        return "accelerationStructureHostCommands";
    if (requested && requested->accelerationStructureCaptureReplay &&
        !offered.accelerationStructureCaptureReplay)
        return "accelerationStructureCaptureReplay";
    if (requested && requested->descriptorBindingAccelerationStructureUpdateAfterBind &&
        !offered.descriptorBindingAccelerationStructureUpdateAfterBind)
        return "descriptorBindingAccelerationStructureUpdateAfterBind";
    return missing_indexing_feature(physical, chain);
}

/* Whether the first feature of a struct, the one that switches its extension on, is on. */
static bool first_feature_is_on(const VkBaseInStructure *node)
{
    return *(const VkBool32 *)(node + 1);
}

/* The hidden extension of which a feature is requested, or NULL. */
static const char *extension_of_unsupported_feature(const void *chain)
{
    for (const VkBaseInStructure *node = chain; node; node = node->pNext) {
        const HiddenExtension *hidden = hidden_extension_of(node->sType);
        if (hidden && first_feature_is_on(node))
            return hidden->name;
    }
    return NULL;
}

/* An application that enables our emulated VK_EXT_descriptor_indexing must set descriptorIndexing (VUID
 * 02833), which the driver would refuse. That bit enables nothing by itself. */
static void remove_emulated_indexing(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    if (physical->api_version < VK_API_VERSION_1_2)
        chain_remove(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    VkPhysicalDeviceVulkan12Features *core =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (core)
        core->descriptorIndexing &= physical->descriptor_indexing;
}

/* Shaders may index an array of acceleration structures in any way, and those are storage buffers to the
 * driver. With heaps, a linked shader indexes the other kinds too. */
static void enable_core_features(Arena *arena, const PhysicalDevice *physical, bool indexes_all_kinds,
                                 VkDeviceCreateInfo *info)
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
    if (!features)
        return;
    if (physical->spirv_form == SPIRV_FORM_64_BIT)
        features->shaderInt64 = features->shaderFloat64 = VK_TRUE;
    features->shaderStorageBufferArrayDynamicIndexing |=
        physical->features.shaderStorageBufferArrayDynamicIndexing;
    if (indexes_all_kinds) {
        features->shaderUniformBufferArrayDynamicIndexing |=
            physical->features.shaderUniformBufferArrayDynamicIndexing;
        features->shaderSampledImageArrayDynamicIndexing |=
            physical->features.shaderSampledImageArrayDynamicIndexing;
        features->shaderStorageImageArrayDynamicIndexing |=
            physical->features.shaderStorageImageArrayDynamicIndexing;
    }
}

/* A feature must be set in VkPhysicalDeviceVulkan12Features if that is in the chain, and otherwise in its
 * extension's struct. */
static void enable_required_features(Arena *arena, const PhysicalDevice *physical, const void *original,
                                     VkDeviceCreateInfo *info)
{
    kernel_features_enable(arena, physical, info);
    VkBool32 non_uniform = physical->indexing_features.shaderStorageBufferArrayNonUniformIndexing;
    const VkPhysicalDeviceAccelerationStructureFeaturesKHR *requested =
        chain_find(original, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR);
    VkBool32 after_bind = requested && requested->descriptorBindingAccelerationStructureUpdateAfterBind;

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

/* Moves what the application asked of VK_EXT_buffer_device_address to where we have enabled addresses. */
static void move_ext_address_features(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceBufferDeviceAddressFeaturesEXT *requested =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES_EXT);
    if (!requested)
        return;
    const VkPhysicalDeviceBufferDeviceAddressFeatures *supported = &physical->address_features;
    const VkBool32 replay =
        requested->bufferDeviceAddressCaptureReplay && supported->bufferDeviceAddressCaptureReplay;
    const VkBool32 multi_device =
        requested->bufferDeviceAddressMultiDevice && supported->bufferDeviceAddressMultiDevice;
    chain_remove(arena, info, requested->sType);
    VkPhysicalDeviceVulkan12Features *core =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    VkPhysicalDeviceBufferDeviceAddressFeatures *extension = chain_edit(arena, info, supported->sType);
    if (core) {
        core->bufferDeviceAddressCaptureReplay |= replay;
        core->bufferDeviceAddressMultiDevice |= multi_device;
    } else if (extension) {
        extension->bufferDeviceAddressCaptureReplay |= replay;
        extension->bufferDeviceAddressMultiDevice |= multi_device;
    }
}

/* A linked shader reaches each heap through a runtime array, at an index that may differ between invocations.
 * The features for all kinds of descriptor lie in a row, in both structs. */
static void enable_heap_indexing(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceDescriptorIndexingFeatures *supported = &physical->indexing_features;
    VkPhysicalDeviceVulkan12Features *core =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    VkPhysicalDeviceDescriptorIndexingFeatures *extension =
        core ? NULL : chain_edit_or_add(arena, info, supported->sType);
    if (!core && !extension)
        return;
    const size_t first =
        offsetof(VkPhysicalDeviceDescriptorIndexingFeatures, shaderInputAttachmentArrayDynamicIndexing);
    const size_t end =
        offsetof(VkPhysicalDeviceDescriptorIndexingFeatures, descriptorBindingUniformBufferUpdateAfterBind);
    char *row = core ? (char *)core + offsetof(VkPhysicalDeviceVulkan12Features,
                                               shaderInputAttachmentArrayDynamicIndexing)
                     : (char *)extension + first;
    memcpy(row, (const char *)supported + first, end - first);
    *(core ? &core->runtimeDescriptorArray : &extension->runtimeDescriptorArray) =
        supported->runtimeDescriptorArray;
}

#define SMALL_STORAGE(type, Struct, bits)                                                                    \
    {                                                                                                        \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(Struct, storagePushConstant##bits),               \
            offsetof(Struct, storageBuffer##bits##BitAccess)                                                 \
    }

/* Ray stages read their push constants from a buffer, which must allow the same small members. */
static void enable_small_storage(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    static const struct {
        VkStructureType type;
        size_t in_push_constants, in_buffers;
    } rows[] = {
        SMALL_STORAGE(16BIT_STORAGE_FEATURES, VkPhysicalDevice16BitStorageFeatures, 16),
        SMALL_STORAGE(VULKAN_1_1_FEATURES, VkPhysicalDeviceVulkan11Features, 16),
        SMALL_STORAGE(8BIT_STORAGE_FEATURES, VkPhysicalDevice8BitStorageFeatures, 8),
        SMALL_STORAGE(VULKAN_1_2_FEATURES, VkPhysicalDeviceVulkan12Features, 8),
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *requested = chain_edit(arena, info, rows[i].type);
        if (!requested || !*(const VkBool32 *)(requested + rows[i].in_push_constants))
            continue;
        VkPhysicalDeviceVulkan12Features supported = {.sType = rows[i].type}; /* the largest of the four */
        physical_device_query_features(physical, &supported);
        *(VkBool32 *)(requested + rows[i].in_buffers) |=
            *(const VkBool32 *)((const char *)&supported + rows[i].in_buffers);
    }
}

static VkResult translate_features(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                   EnabledFeatures *enabled)
{
    const VkBaseInStructure *original = info->pNext;
    const char *feature = unsupported_feature(physical, original);
    const char *extension = extension_of_unsupported_feature(original);
    if (feature || extension) {
        log_unavailable(physical, feature ? "" : "a feature of ", feature ? feature : extension);
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    const VkPhysicalDeviceConditionalRenderingFeaturesEXT *conditional =
        chain_find(original, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT);
    enabled->inherited_conditional_rendering = conditional && conditional->inheritedConditionalRendering;
    const VkPhysicalDeviceFeatures2 *chained =
        chain_find(original, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *core = chained ? &chained->features : info->pEnabledFeatures;
    enabled->robust_buffer_access = core && core->robustBufferAccess;

    for (const VkBaseInStructure *node = original; node; node = node->pNext)
        if (is_answered_by_layer(node->sType))
            chain_remove(arena, info, node->sType);
    if (enabled->ray_tracing) {
        enable_required_features(arena, physical, original, info);
        enable_core_features(arena, physical, enabled->ray_pipelines && enabled->descriptor_heaps, info);
    }
    if (enabled->ext_buffer_addresses)
        move_ext_address_features(arena, physical, info);
    if (enabled->ray_pipelines)
        enable_small_storage(arena, physical, info);
    if (enabled->ray_pipelines && enabled->descriptor_heaps)
        enable_heap_indexing(arena, physical, info);
    if (!driver_has_extension(physical, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME))
        remove_emulated_indexing(arena, physical, info);
    return arena->failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

VkResult device_create_info_translate(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info,
                                      EnabledFeatures *enabled)
{
    *enabled = (EnabledFeatures){0};
    VkResult result = translate_extensions(arena, physical, info, enabled);
    return result == VK_SUCCESS && physical->taken_over ? translate_features(arena, physical, info, enabled)
                                                        : result;
}
