/* What Coppice needs of a device, and the faults of drivers that it works round. */
#include "accel/runtime.h"

static const struct {
    uint32_t vendor;
    VkPhysicalDeviceType type;
    uint32_t quirks;
} drivers[] = {
    /* lavapipe, in every version */
    {VK_VENDOR_ID_MESA, VK_PHYSICAL_DEVICE_TYPE_CPU, ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP},
};

static const char *first_missing(const AccelProperties *properties)
{
    const VkPhysicalDeviceSubgroupProperties *subgroup = &properties->subgroup;
    const struct {
        const char *name;
        bool met;
    } requirements[] = {
        {"Vulkan 1.1", properties->core.apiVersion >= VK_API_VERSION_1_1},
        {"bufferDeviceAddress", properties->buffer_device_address},
        {"subgroup operations in compute shaders", subgroup->supportedStages & VK_SHADER_STAGE_COMPUTE_BIT},
        {"basic subgroup operations", subgroup->supportedOperations & VK_SUBGROUP_FEATURE_BASIC_BIT},
        {"subgroup vote", subgroup->supportedOperations & VK_SUBGROUP_FEATURE_VOTE_BIT},
        {"subgroup ballot", subgroup->supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT},
        {"subgroup arithmetic", subgroup->supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
        {"subgroup shuffle", subgroup->supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
        {"a subgroup size from 4 to 128", subgroup->subgroupSize >= 4 && subgroup->subgroupSize <= 128},
    };
    for (size_t i = 0; i < sizeof requirements / sizeof *requirements; i++)
        if (!requirements[i].met)
            return requirements[i].name;
    return NULL;
}

const char *accel_inspect(VkInstance instance, VkPhysicalDevice physical_device,
                          PFN_vkGetInstanceProcAddr get_instance_proc_addr, AccelProperties *properties)
{
#define LOAD(name)                                                                                           \
    PFN_vkGetPhysicalDevice##name get##name =                                                                \
        (PFN_vkGetPhysicalDevice##name)get_instance_proc_addr(instance, "vkGetPhysicalDevice" #name)
    LOAD(Properties);
    LOAD(Properties2);
    LOAD(Features2);
    LOAD(MemoryProperties);
#undef LOAD
    *properties = (AccelProperties){0};
    if (getProperties && getProperties2 && getFeatures2 && getMemoryProperties)
        getProperties(physical_device, &properties->core);
    if (properties->core.apiVersion < VK_API_VERSION_1_1)
        return first_missing(properties);

    properties->id.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES;
    properties->subgroup.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    properties->subgroup.pNext = &properties->id;
    VkPhysicalDeviceProperties2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &properties->subgroup};
    getProperties2(physical_device, &chain);
    getMemoryProperties(physical_device, &properties->memory);

    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &addresses};
    getFeatures2(physical_device, &features);
    properties->buffer_device_address = addresses.bufferDeviceAddress;

    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        if (drivers[i].vendor == properties->core.vendorID && drivers[i].type == properties->core.deviceType)
            properties->quirks |= drivers[i].quirks;
    return first_missing(properties);
}

const char *coppice_missing_requirement(VkInstance instance, VkPhysicalDevice physical_device,
                                        PFN_vkGetInstanceProcAddr get_instance_proc_addr)
{
    AccelProperties properties;
    return accel_inspect(instance, physical_device, get_instance_proc_addr, &properties);
}
