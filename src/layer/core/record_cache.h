/* Finds the layer's record of a command buffer or a device in a few instructions, with no lock. The first key
 * that hashes to a slot holds it until it is removed, so each user keeps a slower table of all its keys too.
 */
#ifndef COPPICE_LAYER_CORE_RECORD_CACHE_H
#define COPPICE_LAYER_CORE_RECORD_CACHE_H

#include "os/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* For what a hook does when the usual case does not hold. Kept out of line, it costs the usual case no stack
 * frame. */
#define SLOW_PATH OS_NOINLINE

enum {
    /* Trades address space against the share of keys that find their slot taken: 3% of 1,000. */
    RECORD_CACHE_LOG2 = 14
};

/* A key is an address, so it is unique in the process. The application orders each use of a handle after its
 * creation and before its destruction, and with that each read of `records`. */
typedef struct RecordCache {
    _Atomic(const void *) keys[1 << RECORD_CACHE_LOG2];
    void *records[1 << RECORD_CACHE_LOG2];
} RecordCache;

/* Declared hidden so that it is reached without the global offset table. */
extern OS_HIDDEN RecordCache record_cache;

void record_cache_add(const void *key, void *record);
void record_cache_remove(const void *key);

/* Fibonacci hashing: the factor is 2^32 divided by the golden ratio. */
static inline uint32_t record_cache_slot(const void *key)
{
    return (uint32_t)(uintptr_t)key * 0x9e3779b9u >> (32 - RECORD_CACHE_LOG2);
}

static inline bool record_cache_has(const void *key)
{
    const void *held = atomic_load_explicit(&record_cache.keys[record_cache_slot(key)], memory_order_relaxed);
    return __builtin_expect(held == key, true);
}

/* Only for a key that it has. */
static inline void *record_cache_get(const void *key)
{
    return record_cache.records[record_cache_slot(key)];
}

#endif
