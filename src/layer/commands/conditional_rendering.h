#ifndef COPPICE_LAYER_COMMANDS_CONDITIONAL_RENDERING_H
#define COPPICE_LAYER_COMMANDS_CONDITIONAL_RENDERING_H

#include "layer/commands/command_buffer.h"

/* Gives the driver the application's condition, in the form that the application used. */
void conditional_rendering_resume(const CommandBuffer *cmd);

#endif
