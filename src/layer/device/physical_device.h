/* The layer's record of a VkPhysicalDevice. */
#ifndef COPPICE_LAYER_DEVICE_PHYSICAL_DEVICE_H
#define COPPICE_LAYER_DEVICE_PHYSICAL_DEVICE_H

#include "layer/core/instance.h"
#include "spirv/lower.h"

typedef struct PhysicalDevice {
    struct PhysicalDevice *next;
    VkPhysicalDevice handle;
    Instance *instance;
    bool taken_over; /* the layer provides its ray tracing */

    /* The rest is what the driver itself reports; the features only if we take over. */
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceDescriptorIndexingFeatures indexing_features;
    VkBool32 descriptor_indexing; /* the feature of Vulkan 1.2, which needs no extension */
    VkPhysicalDeviceDescriptorIndexingProperties indexing_properties;
    VkPhysicalDeviceBufferDeviceAddressFeatures address_features;
    size_t storage_descriptor_size, robust_storage_descriptor_size; /* in a descriptor buffer */
    VkPhysicalDeviceDescriptorHeapPropertiesEXT heap_properties;
    uint32_t kernel_features; /* the CoppiceDeviceFlagBits of those that we enable for the kernels */
    uint32_t max_subgroup_size;
    /* The least, if a compute shader can require it and there are others; or 0. */
    uint32_t narrow_subgroup_size;
    SpirvForm spirv_form; /* we enable the features that it needs */
    bool shares_stacks;   /* ray queries keep them in shared memory where they can */
    uint32_t api_version; /* the lower of the driver's and the application's */
    uint32_t extension_count;
    VkExtensionProperties extensions[];
} PhysicalDevice;

bool driver_has_extension(const PhysicalDevice *physical, const char *name);
/* Has the driver fill in a chain of feature structs. */
void physical_device_query_features(const PhysicalDevice *physical, void *features);

#endif
