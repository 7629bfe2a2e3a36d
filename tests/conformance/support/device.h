/* The Vulkan device that the helpers act on, and its command buffers. */
#ifndef CONFORMANCE_DEVICE_H
#define CONFORMANCE_DEVICE_H

#include "instance.h"
#include "out_of_memory.h"

#include <coppice/coppice.h>

#define DEVICE_FUNCTIONS(X)                                                                                  \
    X(CmdBuildAccelerationStructuresIndirectKHR)                                                             \
    X(CmdBuildAccelerationStructuresKHR)                                                                     \
    X(CmdCopyAccelerationStructureKHR)                                                                       \
    X(CmdCopyAccelerationStructureToMemoryKHR)                                                               \
    X(CmdCopyMemoryToAccelerationStructureKHR)                                                               \
    X(CmdWriteAccelerationStructuresPropertiesKHR)                                                           \
    X(CreateAccelerationStructureKHR)                                                                        \
    X(DestroyAccelerationStructureKHR)                                                                       \
    X(GetAccelerationStructureBuildSizesKHR)                                                                 \
    X(GetAccelerationStructureDeviceAddressKHR)                                                              \
    X(GetBufferDeviceAddressKHR)                                                                             \
    X(GetDeviceAccelerationStructureCompatibilityKHR)

/* An extension's function that is not in the list above: DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR)(...). */
#define DEVICE_FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(device.handle, #name))

typedef struct DeviceOptions {
    /* Vulkan 1.3 if zero. 1.0 comes with VK_KHR_get_physical_device_properties2. */
    uint32_t api_version;
    /* Beyond those of ray queries; ends with NULL. The test is skipped if one is missing. */
    const char *const *extensions;
    /* A chain of feature structs to enable too. The VkPhysicalDeviceVulkan1xFeatures can't be in it. */
    void *features;
    /* The pNext of VkInstanceCreateInfo. */
    const void *instance_chain;
    /* With the allocator and the layer of out_of_memory.h. */
    bool count_allocations;
    /* With the test layer alone, for mock_driver.h. */
    bool mocked;
    /* Ray tracing is not enabled, though the layer is. */
    bool without_ray_tracing;
    /* No layer of ours and no ray tracing: buffer addresses alone. */
    bool without_layer;
    /* Not even buffer addresses, so only buffer_unbound makes buffers. For use with without_ray_tracing. */
    bool without_addresses;
    /* A queue without graphics. The test is skipped if there is none. */
    bool compute_only;
    /* Enables shaderInt64, if the device has it. */
    bool shader_int64;
    /* Enables ray tracing pipelines and their libraries. The test is skipped if the driver's own are missing.
     */
    bool ray_pipelines;
} DeviceOptions;

enum {
    MAX_CACHED_PIPELINES = 32
};

typedef struct Device {
    DeviceOptions options;
    const VkAllocationCallbacks *allocator;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    /* With `mocked`, the layer's message from enumerating the physical devices. */
    const char *first_message;
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t queue_family;
    VkQueue queue;

    /* False if the driver's own implementation is under test. */
    bool layered;
    bool has_maintenance1;
    /* VK_EXT_ray_tracing_invocation_reorder is enabled with ray pipelines, unless validation predates it. */
    bool has_ext_reorder;
    uint32_t subgroup_size;
    /* Only then is subgroup size control enabled, for the library. */
    bool subgroup_size_varies;
    bool is_lavapipe_22;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceAccelerationStructurePropertiesKHR limits;
    /* All that the device has of these are enabled. */
    VkPhysicalDeviceFeatures features;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR accel_struct_features;
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR ray_pipeline_features;

#define DECLARE(name) PFN_vk##name name;
    DEVICE_FUNCTIONS(DECLARE)
#undef DECLARE

    VkCommandPool pool;
    VkCommandBuffer transfers, commands;

    /* Of buffer.c. */
    struct Block *blocks;
    struct Guarded *guarded;

    /* Set once this test has deserialized anything. */
    bool has_deserialized;

    /* Of ray_pipeline.c. */
    VkDescriptorSetLayout ray_set_layout;
    VkPipelineLayout ray_layout;

    /* Of trace.c. */
    VkDescriptorSetLayout set_layouts[2];
    VkPipelineLayout pipeline_layout;

    /* Of both, by the code of the first shader. */
    struct {
        const uint32_t *code;
        VkPipeline pipeline;
    } pipelines[MAX_CACHED_PIPELINES];
} Device;

extern Device device;

void device_open(const DeviceOptions *options);
void device_close(void);

/* Replaces the shared device with a new one until the test ends, or until device_pop, which releases all that
 * was made in between. */
void device_push(const DeviceOptions *options);
void device_pop(void);

/* Switches to a second shared device, which has ray tracing pipelines, until the test ends. */
void use_ray_device(void);
void close_ray_device(void);

/* The place in device.pipelines of the pipeline with this code, which is null until the caller creates it. */
VkPipeline *cached_pipeline(const uint32_t *code);

/* For the library on this device. */
CoppiceDeviceInfo library_info(void);

/* Creates another VkDevice, and destroys it again. */
VkResult try_second_device(uint32_t extension_count, const char *const *extensions, const void *features);

const VkExtensionProperties *device_extensions(uint32_t *count);
bool device_has_extension(const char *name);
/* Each fills in one struct. */
void device_get_features(void *features);
void device_get_properties(void *properties);
void skip_unless_layered(void);
/* Whether lavapipe's own ray tracing is under test, which has faults that the tests step round. */
bool is_native_lavapipe(void);
void skip_on_native_lavapipe(const char *fault);

/* The command buffer being recorded, and one that runs before it. */
VkCommandBuffer commands(void);
VkCommandBuffer transfers(void);
/* Runs both, and waits. */
void submit(void);
/* Drops the first. The second is kept, since it writes the guard bytes. */
void device_abandon_commands(void);

/* A command buffer in the recording state, from a pool of its own, for a test to end and run. */
VkCommandBuffer begin_commands(VkCommandBufferLevel level);
/* `inherited` is the pNext of its VkCommandBufferInheritanceInfo. */
VkCommandBuffer begin_secondary(const void *inherited);
void submit_commands(VkCommandBuffer ended);

void barrier(VkCommandBuffer command_buffer, VkPipelineStageFlags from_stage, VkAccessFlags from_access,
             VkPipelineStageFlags to_stage, VkAccessFlags to_access);
/* Between one command on acceleration structures and the next, with no more than the specification asks
 * for. */
void accel_struct_barrier(VkCommandBuffer command_buffer);

#endif
