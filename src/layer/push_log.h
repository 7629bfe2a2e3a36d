/* The calls of vkCmdPushConstants that still count, oldest first: replaying them restores the constants. */
#ifndef COPPICE_LAYER_PUSH_LOG_H
#define COPPICE_LAYER_PUSH_LOG_H

#include "layer/host_memory.h"

typedef struct Push {
    VkPipelineLayout layout;
    VkPushConstantRange range;
} Push;

/* Each Push is followed by its values. */
typedef struct PushLog {
    char *bytes;
    size_t size, capacity;
} PushLog;

/* Drops the pushes that this one overwrites whole, so the log does not grow with the number of draws.
 * False if memory runs out. */
bool push_log_add(PushLog *log, const VkAllocationCallbacks *allocator, Push push, const void *values);
void push_log_replay(const PushLog *log, PFN_vkCmdPushConstants push_constants, VkCommandBuffer handle);
void push_log_free(PushLog *log, const VkAllocationCallbacks *allocator);

#endif
