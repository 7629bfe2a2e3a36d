/* The bound descriptor heaps and the push data. They and all other bindings invalidate each other, and so do
 * the push constants of our kernels. */
#ifndef COPPICE_LAYER_COMMANDS_HEAP_STATE_H
#define COPPICE_LAYER_COMMANDS_HEAP_STATE_H

#include "layer/commands/command_buffer.h"

/* For each command of the application's that binds in another way. */
static inline void heap_state_invalidate(CommandBuffer *cmd)
{
    if (!cmd->bound.has_heaps_or_push_data)
        return;
    cmd->bound.has_heaps_or_push_data = false;
    cmd->bound.heaps = (BoundHeaps){0};
    push_constant_log_clear(&cmd->push_data);
}

/* Binds the heaps again, if the driver has lost them. */
void heap_state_restore_heaps(CommandBuffer *cmd);
void heap_state_restore_push_data(const CommandBuffer *cmd);

/* Gives the driver push data of our own. */
void push_own_data(const CommandBuffer *cmd, const void *data, uint32_t size);

#endif
