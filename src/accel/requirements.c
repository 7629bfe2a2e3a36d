/* What Coppice needs of a device, and the faults of drivers that it works round. */
#include "accel/runtime.h"

enum {
    VENDOR_AMD = 0x1002,
    VENDOR_INTEL = 0x8086,
    VENDOR_QUALCOMM = 0x5143,
    /* Of the sizes that a device lets us require, we take the nearest to this. Narrower subgroups leave
     * H-PLOC few neighbours to choose from, and on Intel wider ones spill several times as much. */
    PREFERRED_SUBGROUP_SIZE = 16,
};

/* A driver of 0 stands for all of the vendor's. */
static const struct {
    uint32_t vendor;
    VkDriverId driver;
    uint32_t quirks;
} drivers[] = {
    {VK_VENDOR_ID_MESA, VK_DRIVER_ID_MESA_LLVMPIPE,
     ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP | ACCEL_QUIRK_COMPILES_AT_DISPATCH | ACCEL_QUIRK_SERIAL_MEMORY},
    {VENDOR_AMD, VK_DRIVER_ID_MESA_RADV, ACCEL_QUIRK_KEEPS_REPORTED_SIZE},
    {VENDOR_INTEL, 0, ACCEL_QUIRK_SUBGROUP_SIZE_VARIES},
    {VENDOR_INTEL, VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA, ACCEL_QUIRK_COSTLY_PRIVATE_MEMORY},
    {VENDOR_QUALCOMM, 0, ACCEL_QUIRK_SUBGROUP_SIZE_VARIES},
};

bool accel_choose_subgroups(const AccelProperties *properties, uint32_t flags, AccelSubgroups *subgroups)
{
    const VkPhysicalDeviceSubgroupSizeControlProperties *control = &properties->size_control;
    const uint32_t min_size = control->minSubgroupSize, max_size = control->maxSubgroupSize;
    const bool full = properties->full_subgroups && (flags & COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL);
    *subgroups = (AccelSubgroups){
        .size = properties->subgroup.subgroupSize,
        .require_full = full,
        .require_size = full && (control->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT),
    };
    if (subgroups->require_size) {
        const uint32_t at_least = min_size > PREFERRED_SUBGROUP_SIZE ? min_size : PREFERRED_SUBGROUP_SIZE;
        subgroups->size = at_least < max_size ? at_least : max_size;
        return true;
    }
    /* Full subgroups alone would not do: MoltenVK reports its greatest size and Dozen its least. */
    const bool varies =
        max_size ? min_size != max_size : properties->quirks & ACCEL_QUIRK_SUBGROUP_SIZE_VARIES;
    return !varies || (properties->quirks & ACCEL_QUIRK_KEEPS_REPORTED_SIZE);
}

static const char *first_missing_requirement(const AccelProperties *properties)
{
    const VkPhysicalDeviceSubgroupProperties *subgroup = &properties->subgroup;
    AccelSubgroups chosen;
    const bool pinned = accel_choose_subgroups(properties, COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL, &chosen);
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
        {"a subgroup size that is fixed, or that compute shaders can require", pinned},
        {"a subgroup size from 4 to 128", chosen.size >= 4 && chosen.size <= 128},
    };
    for (size_t i = 0; i < sizeof requirements / sizeof *requirements; i++)
        if (!requirements[i].met)
            return requirements[i].name;
    return NULL;
}

const char *accel_query_properties(VkInstance instance, VkPhysicalDevice physical_device,
                                   PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                   AccelProperties *properties)
{
#define LOAD(name)                                                                                           \
    PFN_vkGetPhysicalDevice##name get##name =                                                                \
        (PFN_vkGetPhysicalDevice##name)get_instance_proc_addr(instance, "vkGetPhysicalDevice" #name)
    LOAD(Properties);
    LOAD(Properties2);
    LOAD(Features2);
    LOAD(MemoryProperties);
    LOAD(QueueFamilyProperties);
#undef LOAD
    *properties = (AccelProperties){0};
    if (getProperties && getProperties2 && getFeatures2 && getMemoryProperties && getQueueFamilyProperties)
        getProperties(physical_device, &properties->core);
    if (properties->core.apiVersion < VK_API_VERSION_1_1)
        return first_missing_requirement(properties);

    /* A driver leaves alone the structs that it does not know. */
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    properties->size_control.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    properties->size_control.pNext = &driver;
    properties->id.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES;
    properties->id.pNext = &properties->size_control;
    properties->subgroup.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    properties->subgroup.pNext = &properties->id;
    VkPhysicalDeviceProperties2 chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &properties->subgroup};
    getProperties2(physical_device, &chain);
    properties->size_control.pNext = NULL;
    getMemoryProperties(physical_device, &properties->memory);
    getQueueFamilyProperties(physical_device, &properties->queue_family_count, NULL);

    VkPhysicalDeviceSubgroupSizeControlFeatures control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, .pNext = &control};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &addresses};
    getFeatures2(physical_device, &features);
    properties->buffer_device_address = addresses.bufferDeviceAddress;
    properties->full_subgroups = control.subgroupSizeControl && control.computeFullSubgroups;

    for (size_t i = 0; i < sizeof drivers / sizeof *drivers; i++)
        if (drivers[i].vendor == properties->core.vendorID &&
            (!drivers[i].driver || drivers[i].driver == driver.driverID))
            properties->quirks |= drivers[i].quirks;
    return first_missing_requirement(properties);
}

const char *coppice_missing_requirement(VkInstance instance, VkPhysicalDevice physical_device,
                                        PFN_vkGetInstanceProcAddr get_instance_proc_addr)
{
    AccelProperties properties;
    return accel_query_properties(instance, physical_device, get_instance_proc_addr, &properties);
}
