/* The calls of vkCmdPushConstants that still have effect, oldest first: replaying them restores the
 * constants. */
#ifndef COPPICE_LAYER_COMMANDS_PUSH_CONSTANT_LOG_H
#define COPPICE_LAYER_COMMANDS_PUSH_CONSTANT_LOG_H

#include "layer/core/host_memory.h"

typedef struct PushConstantUpdate {
    VkPipelineLayout layout;
    VkPushConstantRange range;
} PushConstantUpdate;

/* Each PushConstantUpdate is followed by its values. */
typedef struct PushConstantLog {
    char *bytes;
    size_t size, capacity;
} PushConstantLog;

/* Drops the updates that this one overwrites whole, so the log does not grow with the number of draws.
 * False if memory runs out. */
bool push_constant_log_add(PushConstantLog *log, const VkAllocationCallbacks *allocator,
                           PushConstantUpdate update, const void *values);
void push_constant_log_replay(const PushConstantLog *log, PFN_vkCmdPushConstants push_constants,
                              VkCommandBuffer handle);
void push_constant_log_free(PushConstantLog *log, const VkAllocationCallbacks *allocator);

#endif
