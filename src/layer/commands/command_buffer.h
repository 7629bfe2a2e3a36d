/* The layer's records of command pools and command buffers. */
#ifndef COPPICE_LAYER_COMMANDS_COMMAND_BUFFER_H
#define COPPICE_LAYER_COMMANDS_COMMAND_BUFFER_H

#include "layer/commands/descriptor_log.h"
#include "layer/commands/push_constant_log.h"
#include "layer/core/arena.h"
#include "layer/core/handle_table.h"
#include "layer/device/device.h"
#include "layer/objects/dynamic_layout.h"
#include "os/compiler.h"

#include <stdatomic.h>

/* One that is not bound has no address. */
typedef struct BoundHeaps {
    VkBindHeapInfoEXT samplers, resources;
} BoundHeaps;

/* What the application has set, and our dispatches would disturb or obey. */
typedef struct BoundState {
    VkPipeline compute_pipeline;
    VkShaderEXT compute_shader;
    VkPipeline ray_pipeline;     /* the driver gets it only at a trace */
    VkPipelineLayout ray_layout; /* its shadow layout, or null if it uses descriptor heaps */
    bool has_descriptor_buffers;
    bool has_heaps_or_push_data;
    BoundHeaps heaps;
    bool heaps_are_lost; /* the driver has had our push constants since it got them */
    bool conditional_rendering;
    /* The second holds only if the first has no buffer. */
    VkConditionalRenderingBeginInfoEXT condition;
    VkConditionalRenderingBeginInfo2EXT condition_at_address;
    /* Both include the secondary command buffers that it executes. */
    bool has_library_dispatches;
    bool may_draw_or_dispatch; /* it has bound a pipeline or a shader object, or cleared attachments */
} BoundState;

typedef struct CommandPool {
    HandleEntry entry;
    VkAllocationCallbacks allocator;
    bool supports_compute; /* its queue family does */
    struct CommandBuffer *buffers;
} CommandPool;

typedef struct CommandBuffer {
    HandleEntry entry;
    VkCommandBuffer handle;
    Device *device;
    CommandPool *pool;
    bool is_secondary;
    struct CommandBuffer *prev, *next; /* in the pool */

    CoppiceRecorder *recorder; /* created on first use */
    bool recorder_in_use;      /* since the last reset */
    VkResult failure;          /* the first of this recording */
    BoundState bound;
    DynamicLayout *dynamic_layouts;
    PushConstantLog push_constants, push_data;
    /* These stay empty on a device without ray tracing pipelines. */
    DescriptorLog compute_descriptors, ray_descriptors;
} CommandBuffer;

typedef struct CommandBuffers {
    HandleTable pools, buffers;
    atomic_bool warned_of_inherited_condition;
} CommandBuffers;

VkResult command_buffers_init(Device *device);
/* Also frees our records of the pools that the application has not destroyed. */
void command_buffers_finish(Device *device);

OS_COLD CommandBuffer *command_buffer_search(VkCommandBuffer handle);

static inline CommandBuffer *command_buffer_of(VkCommandBuffer handle)
{
    return record_cache_has(handle) ? record_cache_get(handle) : command_buffer_search(handle);
}

/* Makes vkEndCommandBuffer fail, and logs the reason if it is the first. */
void command_buffer_fail(CommandBuffer *cmd, VkResult result, const char *reason);

/* Replaces a null layout with the one that the command's chain describes. False if the recording has failed
 * for that. */
bool command_buffer_resolve_layout(VkCommandBuffer handle, const void **chain, VkPipelineLayout *layout);

/* Ends the arena of a command. If it ran out of memory, the recording fails. */
void command_buffer_end_arena(VkCommandBuffer handle, Arena *arena);

#endif
