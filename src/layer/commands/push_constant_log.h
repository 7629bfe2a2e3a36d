/* The calls of vkCmdPushConstants that still have effect, oldest first: replaying them restores the
 * constants. */
#ifndef COPPICE_LAYER_COMMANDS_PUSH_CONSTANT_LOG_H
#define COPPICE_LAYER_COMMANDS_PUSH_CONSTANT_LOG_H

#include "layer/core/byte_buffer.h"

typedef struct PushConstantUpdate {
    VkPipelineLayout layout;
    VkPushConstantRange range;
} PushConstantUpdate;

/* Each PushConstantUpdate is followed by its values. */
typedef ByteBuffer PushConstantLog;

/* Drops the updates that this one overwrites whole, so the log does not grow with the number of draws.
 * False if memory runs out. */
bool push_constant_log_add(PushConstantLog *log, const VkAllocationCallbacks *allocator,
                           const PushConstantUpdate *update, const void *values);
void push_constant_log_replay(const PushConstantLog *log, PFN_vkCmdPushConstants push_constants,
                              VkCommandBuffer handle);
/* Writes the first `size` bytes of the constants, whatever their stages. Those never set are zero. */
void push_constant_log_flatten(const PushConstantLog *log, void *constants, uint32_t size);

#endif
