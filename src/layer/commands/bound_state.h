/* Acceleration structure commands and traces neither disturb nor obey a command buffer's compute state, but
 * our dispatches do both. So we track that state, and restore it after them. */
#ifndef COPPICE_LAYER_COMMANDS_BOUND_STATE_H
#define COPPICE_LAYER_COMMANDS_BOUND_STATE_H

#include "layer/commands/command_buffer.h"

/* These two go round each call of the library, and each trace. If the first returns NULL the recording has
 * failed, and the second is not called. */
CoppiceRecorder *library_work_begin(CommandBuffer *cmd);
void library_work_end(CommandBuffer *cmd, VkResult result);

#endif
