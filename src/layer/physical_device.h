/* Whether the layer takes a device over, and which extensions the device has then. */
#ifndef COPPICE_LAYER_PHYSICAL_DEVICE_H
#define COPPICE_LAYER_PHYSICAL_DEVICE_H

#include "layer/instance.h"

typedef struct PhysicalDevice {
    struct PhysicalDevice *next;
    VkPhysicalDevice handle;
    Instance *instance;
    bool taken_over;

    /* The rest is what the driver itself reports; the features only if we take over. */
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceDescriptorIndexingFeatures indexing_features;
    VkBool32 descriptor_indexing; /* the feature of Vulkan 1.2, which needs no extension */
    VkPhysicalDeviceDescriptorIndexingProperties indexing_properties;
    VkPhysicalDeviceBufferDeviceAddressFeatures address_features;
    uint32_t kernel_features; /* the CoppiceDeviceFlagBits of those that we enable for the kernels */
    uint32_t api_version;     /* the lower of the driver's and the application's */
    uint32_t extension_count;
    VkExtensionProperties extensions[];
} PhysicalDevice;

/* Judges the device when it is first seen. NULL if memory runs out. */
const PhysicalDevice *physical_device_of(VkPhysicalDevice handle);
/* NULL unless the layer takes this device over. */
const PhysicalDevice *physical_device_taken_over(VkPhysicalDevice handle);
void physical_devices_free(Instance *instance);

typedef enum ExtensionSource {
    EXTENSION_FROM_BELOW,  /* the driver's or another layer's business */
    EXTENSION_RAY_TRACING, /* ours, whether or not the driver has it too */
    EXTENSION_STAND_IN,    /* ours, because the driver lacks it */
    EXTENSION_ABSENT,      /* hidden, or in our manifest and not in a driver that we leave alone */
} ExtensionSource;

ExtensionSource extension_source(const PhysicalDevice *physical, const char *name);
bool driver_has_extension(const PhysicalDevice *physical, const char *name);

/* Whether a struct of features or properties is one of ours, or of a hidden extension. */
bool is_kept_from_driver(VkStructureType type);

/* The ray tracing features that we offer on a device that we take over. */
VkPhysicalDeviceAccelerationStructureFeaturesKHR structure_features(const PhysicalDevice *physical);

#endif
