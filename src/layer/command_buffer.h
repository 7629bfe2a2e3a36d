#ifndef COPPICE_LAYER_COMMAND_BUFFER_H
#define COPPICE_LAYER_COMMAND_BUFFER_H

#include "layer/device.h"
#include "layer/push_log.h"

/* What the application has set, and the library's dispatches would disturb or obey. */
typedef struct BoundState {
    VkPipeline compute_pipeline;
    VkShaderEXT compute_shader;
    bool conditional;
    VkConditionalRenderingBeginInfoEXT condition;
    /* Whether the recording, or one that it executes, has dispatches of the library; and whether it has
     * cleared attachments or bound a shader, without which the application can neither draw nor dispatch. */
    bool library_dispatches, own_work;
} BoundState;

typedef struct CommandPool {
    HandleEntry entry;
    VkAllocationCallbacks allocator;
    bool computes; /* its queue family can */
    struct CommandBuffer *buffers;
} CommandPool;

typedef struct CommandBuffer {
    HandleEntry entry;
    VkCommandBuffer handle;
    Device *device;
    CommandPool *pool;
    struct CommandBuffer *prev, *next; /* in the pool */

    CoppiceRecorder *recorder; /* made on first need */
    bool has_library_work;
    VkResult failure; /* the first of this recording */
    BoundState bound;
    PushLog pushes;
} CommandBuffer;

static inline CommandBuffer *command_buffer_of(VkCommandBuffer handle)
{
    return handle_table_find(&device_of(handle)->command_buffers, (uintptr_t)handle);
}

/* Makes vkEndCommandBuffer fail, and says why unless it is failing already. */
void command_buffer_fail(CommandBuffer *commands, VkResult result, const char *reason);

/* Ends the arena of a command. If it ran out of memory, so does the recording. */
void command_buffer_end_arena(VkCommandBuffer handle, Arena *arena);

/* These two go round each call of the library, and hide it from the application's state. If the first
 * returns NULL the recording has failed, and the second is not called. */
CoppiceRecorder *library_work_begin(CommandBuffer *commands);
void library_work_end(CommandBuffer *commands, VkResult result);

/* Frees our records of the pools that the application left behind. */
void command_pools_finish(Device *device);

#endif
