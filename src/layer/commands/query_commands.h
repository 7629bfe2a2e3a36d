/* The commands on the layer's own query pools. */
#ifndef COPPICE_LAYER_COMMANDS_QUERY_COMMANDS_H
#define COPPICE_LAYER_COMMANDS_QUERY_COMMANDS_H

#include "layer/commands/command_buffer.h"

/* Writes the pool's property of each acceleration structure to the queries from `first` on. */
void record_query_writes(CommandBuffer *cmd, VkQueryPool handle, uint32_t first, uint32_t count,
                         const VkDeviceAddress *accel_structs);

#endif
