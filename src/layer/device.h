#ifndef COPPICE_LAYER_DEVICE_H
#define COPPICE_LAYER_DEVICE_H

#include "layer/capture.h"
#include "layer/cell.h"
#include "layer/device_info.h"
#include "layer/handle_table.h"
#include "layer/pipeline_cache.h"
#include "layer/warm_up.h"

enum {
    MAX_QUEUE_FAMILIES = 32,
};

typedef struct Device {
    VkDevice handle;
    DeviceDispatch next;
    Instance *instance;
    const PhysicalDevice *physical;
    VkAllocationCallbacks allocator;
    Enabled enabled;

    /* Guards the cells, the private data, and the structures that wait for their buffer's memory. */
    pthread_mutex_t lock;
    struct PrivateSlot *private_slots;

    /* NULL unless the application enabled ray tracing. Only then is the rest in use. */
    CoppiceDevice *library;
    uint32_t queue_family_count;
    uint32_t queue_families[MAX_QUEUE_FAMILIES]; /* those that the device was created with */
    VkQueueFamilyProperties family_properties[MAX_QUEUE_FAMILIES];
    PipelineCache pipeline_cache;
    WarmUp warm_up;
    atomic_bool told_of_inherited_condition;
    Captures captures;
    CellHeap cells;
    Cell *empty_structure;
    VkFence idle_fence; /* never signalled: waiting on it is a sleep that notices a lost device */
    HandleTable buffers, command_pools, command_buffers, query_pools, templates;
} Device;

/* From a device, a queue or a command buffer. */
static inline Device *device_of(const void *dispatchable)
{
    return dispatch_record(dispatchable);
}

/* Zeroed memory for our record of an object, from its own allocator or else from the device's. */
void *device_new_object(const Device *device, const VkAllocationCallbacks *given, size_t size);
void device_free_object(const Device *device, const VkAllocationCallbacks *given, void *object);

/* Forgets the private data of a handle of ours. */
void private_data_forget(Device *device, uint64_t object);
void private_data_finish(Device *device);

/* Whether the handle is one that we made, and so means nothing to the driver. */
bool device_owns(Device *device, VkObjectType type, uint64_t object);

#endif
