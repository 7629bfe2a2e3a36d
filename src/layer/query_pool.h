/* Pools of the four query types that ask about structures. The driver never hears of them. */
#ifndef COPPICE_LAYER_QUERY_POOL_H
#define COPPICE_LAYER_QUERY_POOL_H

#include "layer/command_buffer.h"

void query_pool_write(CommandBuffer *commands, VkQueryPool handle, uint32_t first, uint32_t count,
                      const VkDeviceAddress *structures);

#endif
