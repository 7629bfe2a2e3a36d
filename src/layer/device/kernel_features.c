#include "layer/device/kernel_features.h"

#include "layer/core/chain.h"

#define SIZE_CONTROL VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES

/* The first that the device has is enabled. Each struct holds that one feature. */
static const struct {
    uint32_t flag;
    const char *extension;
    VkStructureType type;
} reconvergence_features[] = {
    {COPPICE_DEVICE_UNIFORM_CONTROL_FLOW, VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR},
    {COPPICE_DEVICE_MAXIMAL_RECONVERGENCE, VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR},
};

typedef struct SingleFeatureStruct {
    VkBaseOutStructure header;
    VkBool32 enabled;
} SingleFeatureStruct;

static bool subgroup_size_varies(const PhysicalDevice *physical)
{
    VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &sizes};
    physical->instance->next.GetPhysicalDeviceProperties2(physical->handle, &all);
    return sizes.minSubgroupSize != sizes.maxSubgroupSize;
}

const char *kernel_features_read(PhysicalDevice *physical)
{
    for (size_t i = 0; i < COUNT_OF(reconvergence_features) && !physical->kernel_features; i++) {
        SingleFeatureStruct feature = {.header.sType = reconvergence_features[i].type};
        if (driver_has_extension(physical, reconvergence_features[i].extension))
            physical_device_query_features(physical, &feature);
        physical->kernel_features = feature.enabled ? reconvergence_features[i].flag : 0;
    }
    if (physical->api_version < VK_API_VERSION_1_3 &&
        !driver_has_extension(physical, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        return subgroup_size_varies(physical) ? VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME : NULL;
    VkPhysicalDeviceSubgroupSizeControlFeatures control = {.sType = SIZE_CONTROL};
    physical_device_query_features(physical, &control);
    if (control.subgroupSizeControl && control.computeFullSubgroups)
        physical->kernel_features |= COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL;
    return NULL;
}

uint32_t kernel_features_extensions(const PhysicalDevice *physical, const char *names[MAX_KERNEL_EXTENSIONS])
{
    uint32_t count = 0;
    if (physical->kernel_features & COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL &&
        physical->api_version < VK_API_VERSION_1_3)
        names[count++] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    for (size_t i = 0; i < COUNT_OF(reconvergence_features); i++)
        if (physical->kernel_features & reconvergence_features[i].flag)
            names[count++] = reconvergence_features[i].extension;
    return count;
}

/* A feature must be set in VkPhysicalDeviceVulkan13Features if that is in the chain, and otherwise in its
 * extension's struct. */
static void enable_size_control(Arena *arena, VkDeviceCreateInfo *info)
{
    VkPhysicalDeviceVulkan13Features *core =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    if (core)
        core->subgroupSizeControl = core->computeFullSubgroups = VK_TRUE;
    VkPhysicalDeviceSubgroupSizeControlFeatures *extension =
        (core ? chain_edit : chain_edit_or_add)(arena, info, SIZE_CONTROL);
    if (extension)
        extension->subgroupSizeControl = extension->computeFullSubgroups = VK_TRUE;
}

void kernel_features_enable(Arena *arena, const PhysicalDevice *physical, VkDeviceCreateInfo *info)
{
    if (physical->kernel_features & COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL)
        enable_size_control(arena, info);
    for (size_t i = 0; i < COUNT_OF(reconvergence_features); i++) {
        SingleFeatureStruct *feature = physical->kernel_features & reconvergence_features[i].flag
                                           ? chain_edit_or_add(arena, info, reconvergence_features[i].type)
                                           : NULL;
        if (feature)
            feature->enabled = VK_TRUE;
    }
}
