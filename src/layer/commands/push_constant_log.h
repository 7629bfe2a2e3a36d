/* The calls of vkCmdPushConstants that still have effect, oldest first: replaying them restores the
 * constants. */
#ifndef COPPICE_LAYER_COMMANDS_PUSH_CONSTANT_LOG_H
#define COPPICE_LAYER_COMMANDS_PUSH_CONSTANT_LOG_H

#include "layer/core/byte_buffer.h"

#include <string.h>

typedef struct PushConstantUpdate {
    VkPipelineLayout layout;
    VkPushConstantRange range;
    VkShaderStageFlags driver_stages; /* those of the range that the driver gets */
    uint32_t bank;                    /* of VK_NV_push_constant_bank */
} PushConstantUpdate;

typedef struct PushConstantLog {
    ByteBuffer updates;         /* each is followed by its values */
    PushConstantUpdate *latest; /* NULL unless it is of whole words that the driver gets in bank 0 */
} PushConstantLog;

static inline void push_constant_log_clear(PushConstantLog *log)
{
    log->updates.size = 0;
    log->latest = NULL;
}

/* The usual case, in which each draw pushes the same range. If this is not that of the latest update, it does
 * nothing and returns false. The loops spare its callers a call of memcpy, and so a stack frame. */
static inline bool push_constant_log_overwrite(PushConstantLog *log, VkPipelineLayout layout,
                                               VkPushConstantRange range, const char *values)
{
    PushConstantUpdate *latest = log->latest;
    if (!latest || latest->range.stageFlags != range.stageFlags || latest->range.offset != range.offset ||
        latest->range.size != range.size)
        return false;
    latest->layout = layout;
    char *logged = (char *)(latest + 1);
    if (range.size < 16) {
        for (size_t at = range.size - 4; at; at -= 4)
            memcpy(logged + at, values + at, 4);
        memcpy(logged, values, 4);
    } else {
        for (size_t end = range.size; end > 16; end -= 16)
            memcpy(logged + end - 16, values + end - 16, 16);
        memcpy(logged, values, 16);
    }
    return true;
}

/* Drops the updates that this one overwrites whole, so the log does not grow with the number of draws.
 * False if memory runs out. */
bool push_constant_log_add(PushConstantLog *log, const VkAllocationCallbacks *allocator,
                           const PushConstantUpdate *update, const void *values);

typedef void PushConstants(VkCommandBuffer handle, const PushConstantUpdate *update, const void *values);

/* Those that the driver gets. */
void push_constant_log_replay(const PushConstantLog *log, PushConstants *push, VkCommandBuffer handle);
/* Writes the first `size` bytes of what was pushed to bank 0 for any of `stages`. Those never set are zero.
 */
void push_constant_log_flatten(const PushConstantLog *log, VkShaderStageFlags stages, void *constants,
                               uint32_t size);

#endif
