#include "layer/core/registry.h"

#include "layer/core/host_memory.h"
#include "os/exit.h"
#include "os/thread.h"

#include <stdatomic.h>

enum {
    /* Instances and devices alive at once. Not tuned: unused slots cost only address space. */
    MAX_RECORDS = 4096
};

/* Readers take no lock. A process has few instances and devices, and they fill the slots from the front. */
static struct {
    _Atomic(const void *) key;
    void *record;
    void (*exit_callback)(void *record);
    uint32_t exit_process; /* the one that set the callback */
} slots[MAX_RECORDS];
static atomic_size_t slots_used;
static OsMutex slots_lock = OS_MUTEX_INIT;

VkResult registry_add(const void *dispatchable, void *record)
{
    os_mutex_lock(&slots_lock);
    size_t i = 0;
    while (i < COUNT_OF(slots) && slots[i].record)
        i++;
    if (i < COUNT_OF(slots)) {
        slots[i].record = record;
        slots[i].key = dispatch_key(dispatchable);
        record_cache_add(slots[i].key, record);
        if (i == slots_used)
            slots_used++;
    }
    os_mutex_unlock(&slots_lock);
    return i < COUNT_OF(slots) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void registry_remove(const void *record)
{
    os_mutex_lock(&slots_lock);
    for (size_t i = 0; i < slots_used; i++) {
        if (slots[i].record == record) {
            record_cache_remove(slots[i].key);
            slots[i].key = NULL;
            slots[i].record = NULL;
            slots[i].exit_callback = NULL;
        }
    }
    os_mutex_unlock(&slots_lock);
}

void *registry_search(const void *key)
{
    for (size_t i = 0; i < slots_used; i++)
        if (slots[i].key == key)
            return slots[i].record;
    return NULL;
}

/* An exit must never hang, and after a fork the holder of any lock may not exist. */
static void run_exit_callbacks(void)
{
    if (!os_mutex_try_lock(&slots_lock))
        return;
    for (size_t i = 0; i < slots_used; i++)
        if (slots[i].exit_callback && slots[i].exit_process == os_process_id())
            slots[i].exit_callback(slots[i].record);
    os_mutex_unlock(&slots_lock);
}

void registry_at_exit(const void *record, void (*callback)(void *record))
{
    os_at_unload(run_exit_callbacks);
    os_mutex_lock(&slots_lock);
    for (size_t i = 0; i < slots_used; i++) {
        if (slots[i].record == record) {
            slots[i].exit_callback = callback;
            slots[i].exit_process = os_process_id();
        }
    }
    os_mutex_unlock(&slots_lock);
}
