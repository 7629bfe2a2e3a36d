#include "layer/core/record_cache.h"

#include <stddef.h>

RecordCache record_cache;

void record_cache_add(const void *key, void *record)
{
    const uint32_t slot = record_cache_slot(key);
    if (atomic_compare_exchange_strong(&record_cache.keys[slot], &(const void *){NULL}, key))
        record_cache.records[slot] = record;
}

void record_cache_remove(const void *key)
{
    atomic_compare_exchange_strong(&record_cache.keys[record_cache_slot(key)], &key, NULL);
}
