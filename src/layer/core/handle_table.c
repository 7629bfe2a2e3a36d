/* uthash takes its allocator and its hash function as macros. */
#define uthash_malloc(size) host_allocate(table->allocator, size, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE)
#define uthash_free(memory, size) host_free(table->allocator, memory)
#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)(hash_handle(*(const uint64_t *)(key)) >> 32))

#include "layer/core/handle_table.h"

static HandleShard *lock_shard(HandleTable *table, uint64_t handle)
{
    HandleShard *shard = &table->shards[(hash_handle(handle) >> 56) % COUNT_OF(table->shards)];
    os_mutex_lock(&shard->lock);
    return shard;
}

void handle_table_init(HandleTable *table, const VkAllocationCallbacks *allocator)
{
    table->allocator = allocator;
    for (size_t i = 0; i < COUNT_OF(table->shards); i++)
        table->shards[i] = (HandleShard){.lock = OS_MUTEX_INIT};
}

VkResult handle_table_add(HandleTable *table, uint64_t handle, HandleEntry *entry)
{
    entry->handle = handle;
    HandleShard *shard = lock_shard(table, handle);
    HASH_ADD(hh, shard->entries, handle, sizeof handle, entry);
    bool added = entry->hh.tbl;
    os_mutex_unlock(&shard->lock);
    return added ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void *look_up(HandleTable *table, uint64_t handle, bool take)
{
    HandleShard *shard = lock_shard(table, handle);
    HandleEntry *entry;
    HASH_FIND(hh, shard->entries, &handle, sizeof handle, entry);
    if (entry && take)
        HASH_DELETE(hh, shard->entries, entry);
    os_mutex_unlock(&shard->lock);
    return entry;
}

void *handle_table_find(HandleTable *table, uint64_t handle)
{
    return look_up(table, handle, false);
}

void *handle_table_take(HandleTable *table, uint64_t handle)
{
    return look_up(table, handle, true);
}

void *handle_table_take_any(HandleTable *table)
{
    for (size_t i = 0; i < COUNT_OF(table->shards); i++)
        if (table->shards[i].entries)
            return handle_table_take(table, table->shards[i].entries->handle);
    return NULL;
}
