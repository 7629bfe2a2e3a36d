/* Pools of the acceleration structure query types. The driver never sees them. */
#ifndef COPPICE_LAYER_OBJECTS_QUERY_POOL_H
#define COPPICE_LAYER_OBJECTS_QUERY_POOL_H

#include "layer/core/handle_table.h"
#include "layer/device/suballocator.h"

/* As coppice_cmd_write_properties writes it. */
typedef struct Query {
    uint64_t value;
    uint64_t available;
} Query;

/* What a VkQueryPool of ours points to. */
typedef struct QueryPool {
    HandleEntry entry;
    CoppiceProperty property;
    uint32_t count;
    Suballocation *queries;
} QueryPool;

VkResult query_pools_init(Device *device);
void query_pools_finish(Device *device);

/* NULL for a pool of the driver's. */
QueryPool *query_pool_of(Device *device, VkQueryPool handle);

/* How many of these queries exist: pools share memory, so nothing may pass the end of one. */
uint32_t query_pool_clamp_count(const QueryPool *pool, uint32_t first, uint32_t count);

/* The bytes of a result's value, or of its availability. A 32-bit one is the start of the 64-bit one. */
static inline size_t query_value_size(VkQueryResultFlags flags)
{
    return flags & VK_QUERY_RESULT_64_BIT ? sizeof(uint64_t) : sizeof(uint32_t);
}

#endif
