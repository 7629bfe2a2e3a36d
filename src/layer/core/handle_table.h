/* A hash table from a Vulkan handle to the layer's record of it. It is thread-safe. */
#ifndef COPPICE_LAYER_CORE_HANDLE_TABLE_H
#define COPPICE_LAYER_CORE_HANDLE_TABLE_H

#include "layer/core/host_memory.h"
#include "os/thread.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* The first member of every record. */
typedef struct HandleEntry {
    uint64_t handle;
    UT_hash_handle hh;
} HandleEntry;

/* Shards keep threads that record different command buffers off each other's locks. */
typedef struct HandleShard {
    OsMutex lock;
    HandleEntry *entries;
    char cache_line_padding[64];
} HandleShard;

typedef struct HandleTable {
    const VkAllocationCallbacks *allocator;
    HandleShard shards[32]; /* Trades memory against contention. Not tuned. */
} HandleTable;

/* Fibonacci hashing: the factor is 2^64 divided by the golden ratio. The high bits are the best mixed. */
static inline uint64_t hash_handle(uint64_t handle)
{
    return handle * 0x9e3779b97f4a7c15u;
}

void handle_table_init(HandleTable *table, const VkAllocationCallbacks *allocator);
VkResult handle_table_add(HandleTable *table, uint64_t handle, HandleEntry *entry);
void *handle_table_find(HandleTable *table, uint64_t handle);
/* Removes the record and returns it, or NULL. */
void *handle_table_take(HandleTable *table, uint64_t handle);
/* For emptying a table that no other thread uses any more. */
void *handle_table_take_any(HandleTable *table);

#endif
