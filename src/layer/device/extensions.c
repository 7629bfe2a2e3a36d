#include "layer/device/extensions.h"

#include "layer/core/hook.h"
#include "layer/core/host_memory.h"
#include "layer/core/names.h"
#include "layer/device/hidden_extensions.h"
#include "layer/device/takeover.h"

typedef struct LayerExtension {
    VkExtensionProperties properties;
    ExtensionSource source;
    VkStructureType features_type, properties_type; /* the structs that the layer fills in, or 0 */
} LayerExtension;

#define STRUCT(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

/* manifest.json.in lists the ray tracing ones too. */
static const LayerExtension offered[] = {
    {{VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, 13},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(ACCELERATION_STRUCTURE_FEATURES_KHR),
     .properties_type = STRUCT(ACCELERATION_STRUCTURE_PROPERTIES_KHR)},
    {{VK_KHR_RAY_QUERY_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_QUERY_FEATURES_KHR)},
    {{VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_TRACING_MAINTENANCE_1_FEATURES_KHR)},
    {{VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_TRACING_PIPELINE_FEATURES_KHR),
     .properties_type = STRUCT(RAY_TRACING_PIPELINE_PROPERTIES_KHR)},
    {{VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_TRACING_POSITION_FETCH_FEATURES_KHR)},
    {{VK_EXT_PIPELINE_LIBRARY_GROUP_HANDLES_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(PIPELINE_LIBRARY_GROUP_HANDLES_FEATURES_EXT)},
    {{VK_EXT_RAY_TRACING_INVOCATION_REORDER_EXTENSION_NAME, 2},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_TRACING_INVOCATION_REORDER_FEATURES_EXT),
     .properties_type = STRUCT(RAY_TRACING_INVOCATION_REORDER_PROPERTIES_EXT)},
    {{VK_NV_RAY_TRACING_EXTENSION_NAME, 3},
     EXTENSION_RAY_TRACING,
     .properties_type = STRUCT(RAY_TRACING_PROPERTIES_NV)},
    {{VK_NV_RAY_TRACING_INVOCATION_REORDER_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_TRACING_INVOCATION_REORDER_FEATURES_NV),
     .properties_type = STRUCT(RAY_TRACING_INVOCATION_REORDER_PROPERTIES_NV)},
    /* It lets an implementation send its messages to the application's messengers, as the layer always does.
     */
    {{VK_NV_RAY_TRACING_VALIDATION_EXTENSION_NAME, 1},
     EXTENSION_RAY_TRACING,
     .features_type = STRUCT(RAY_TRACING_VALIDATION_FEATURES_NV)},
    {{VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, 1}, .source = EXTENSION_EMULATED},
    {{VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, 4}, .source = EXTENSION_EMULATED},
    {{VK_EXT_TOOLING_INFO_EXTENSION_NAME, 1}, .source = EXTENSION_EMULATED},
    /* With no features. VK_KHR_acceleration_structure depends on it, so applications enable it. */
    {{VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME, 2}, .source = EXTENSION_EMULATED},
};

bool is_layer_extension_struct(VkStructureType type)
{
    for (size_t i = 0; type && i < COUNT_OF(offered); i++)
        if (type == offered[i].features_type || type == offered[i].properties_type)
            return true;
    return false;
}

bool is_answered_by_layer(VkStructureType type)
{
    return is_layer_extension_struct(type) || hidden_extension_of(type);
}

ExtensionSource extension_source(const PhysicalDevice *physical, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(offered); i++) {
        if (strcmp(offered[i].properties.extensionName, name) != 0)
            continue;
        bool ray_tracing = offered[i].source == EXTENSION_RAY_TRACING;
        if (physical->taken_over)
            return ray_tracing || !driver_has_extension(physical, name) ? offered[i].source
                                                                        : EXTENSION_PASSED_THROUGH;
        /* The loader lets an application enable whatever our manifest lists. */
        return ray_tracing && !driver_has_extension(physical, name) ? EXTENSION_UNAVAILABLE
                                                                    : EXTENSION_PASSED_THROUGH;
    }
    const bool unavailable =
        hidden_extension_named(name) && (physical->taken_over || !driver_has_extension(physical, name));
    return unavailable ? EXTENSION_UNAVAILABLE : EXTENSION_PASSED_THROUGH;
}

static VKAPI_ATTR VkResult VKAPI_CALL enumerate_extensions(VkPhysicalDevice handle, const char *layer,
                                                           uint32_t *count, VkExtensionProperties *extensions)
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
        bool from_driver = i < physical->extension_count;
        const VkExtensionProperties *row =
            from_driver ? &physical->extensions[i] : &offered[i - physical->extension_count].properties;
        ExtensionSource source = extension_source(physical, row->extensionName);
        if (source == EXTENSION_UNAVAILABLE || from_driver != (source == EXTENSION_PASSED_THROUGH))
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

const Hook extension_hooks[] = {
    HOOK(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
    {0},
};
