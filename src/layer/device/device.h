/* The layer's record of a VkDevice. */
#ifndef COPPICE_LAYER_DEVICE_DEVICE_H
#define COPPICE_LAYER_DEVICE_DEVICE_H

#include "accel/mapped_buffer.h"
#include "layer/core/handle_table.h"
#include "layer/device/physical_device.h"

enum {
    /* An arbitrary bound. Later families count as unable to compute, and do not share our buffers. */
    MAX_QUEUE_FAMILIES = 32,
};

/* What the application has enabled, as far as it concerns the layer. */
typedef struct EnabledFeatures {
    bool ray_tracing;
    bool ray_pipelines;
    bool nv_ray_tracing;       /* VK_NV_ray_tracing, which sets the two above as well */
    bool ext_buffer_addresses; /* VK_EXT_buffer_device_address, for which the driver gets the KHR extension */
    bool maintenance1;         /* VK_KHR_ray_tracing_maintenance1 */
    bool emulated_deferred_operations;
    bool inherited_conditional_rendering;
    bool descriptor_buffers, descriptor_heaps;
    bool address_commands; /* VK_KHR_device_address_commands */
    bool robust_buffer_access;
} EnabledFeatures;

typedef struct Device {
    VkDevice handle;
    DeviceDispatch next;
    Instance *instance;
    const PhysicalDevice *physical;
    VkAllocationCallbacks allocator;
    EnabledFeatures enabled;

    /* These are set only if ray tracing is enabled. */
    CoppiceDevice *library;
    uint32_t queue_family_count;
    uint32_t queue_families[MAX_QUEUE_FAMILIES]; /* those that the device was created with */
    VkQueueFamilyProperties family_properties[MAX_QUEUE_FAMILIES];

    /* Each belongs to one file, and is NULL on a device that does not need it.
     * device_lifetime.c has them set up and torn down. */
    struct PipelineCache *pipeline_cache;
    struct WarmUp *warm_up;
    struct Suballocator *suballocator;
    struct PrivateDataStore *private_data;
    struct Buffers *buffers;
    struct QueryPools *query_pools;
    struct Captures *captures;
    struct CommandBuffers *command_buffers;
    struct Suballocation *null_descriptor;
    struct UpdateTemplates *update_templates;
    HandleTable *ray_modules, *shadow_layouts, *ray_pipelines, *ray_binaries;
} Device;

/* From a device, a queue or a command buffer. */
static inline Device *device_of(const void *dispatchable)
{
    return registry_find(dispatchable);
}

bool device_has_ray_tracing(const Device *device);
bool device_has_ray_pipelines(const Device *device);
bool device_has_nv_ray_tracing(const Device *device);
bool device_emulates_ext_buffer_addresses(const Device *device);
bool device_has_address_commands(const Device *device);
bool device_has_descriptor_buffers(const Device *device);
bool device_has_descriptor_heaps(const Device *device);
/* Either needs more of shader modules and bound descriptors than the driver gets at once. */
bool device_has_ray_pipelines_or_heaps(const Device *device);
bool device_emulates_deferred_operations(const Device *device);
/* Whether the application can get handles that the layer made, and that the driver does not know. */
bool device_has_layer_handles(const Device *device);

void device_read_queue_families(Device *device, const VkDeviceCreateInfo *info);

/* Zeroed memory that may last as long as the device. */
void *device_allocate(const Device *device, size_t size);
void device_free(const Device *device, void *memory);
/* An empty table, which device_free frees. */
VkResult device_create_table(const Device *device, HandleTable **table);

/* Zeroed memory for our record of an object, from its own callbacks or else from the device's. */
void *device_allocate_object(const Device *device, const VkAllocationCallbacks *callbacks, size_t size);
void device_free_object(const Device *device, const VkAllocationCallbacks *callbacks, void *object);

/* A buffer that shaders and transfers can use on all the device's queues. */
VkResult device_create_mapped_buffer(const Device *device, VkDeviceSize size,
                                     VkMemoryPropertyFlags preferred_memory, AccelMappedBuffer *buffer);

#endif
