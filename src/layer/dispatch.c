#include "layer/dispatch.h"

#include "layer/host_memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* The layer's only global state. Every intercepted call reads it, so readers take no lock. A process
 * has few instances and devices, and they fill the slots from the front. */
static struct {
    _Atomic(const void *) key;
    void *record;
    void (*farewell)(void *record);
    pid_t process; /* that is to call it */
} slots[4096];
static atomic_size_t slots_used;
static pthread_mutex_t slots_lock = PTHREAD_MUTEX_INITIALIZER;

static const void *key_of(const void *dispatchable)
{
    return *(const void *const *)dispatchable;
}

VkResult dispatch_register(const void *dispatchable, void *record)
{
    pthread_mutex_lock(&slots_lock);
    size_t i = 0;
    while (i < COUNT_OF(slots) && slots[i].record)
        i++;
    if (i < COUNT_OF(slots)) {
        slots[i].record = record;
        slots[i].key = key_of(dispatchable);
        if (i == slots_used)
            slots_used++;
    }
    pthread_mutex_unlock(&slots_lock);
    return i < COUNT_OF(slots) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void dispatch_unregister(const void *record)
{
    pthread_mutex_lock(&slots_lock);
    for (size_t i = 0; i < slots_used; i++) {
        if (slots[i].record == record) {
            slots[i].key = NULL;
            slots[i].record = NULL;
            slots[i].farewell = NULL;
        }
    }
    pthread_mutex_unlock(&slots_lock);
}

void *dispatch_record(const void *dispatchable)
{
    const void *key = key_of(dispatchable);
    for (size_t i = 0; i < slots_used; i++)
        if (slots[i].key == key)
            return slots[i].record;
    return NULL;
}

void dispatch_at_exit(const void *record, void (*farewell)(void *record))
{
    pthread_mutex_lock(&slots_lock);
    for (size_t i = 0; i < slots_used; i++) {
        if (slots[i].record == record) {
            slots[i].farewell = farewell;
            slots[i].process = getpid();
        }
    }
    pthread_mutex_unlock(&slots_lock);
}

/* An exit must never hang, and after a fork the holder of any lock may not exist. */
__attribute__((destructor)) static void bid_farewell(void)
{
    if (pthread_mutex_trylock(&slots_lock) != 0)
        return;
    for (size_t i = 0; i < slots_used; i++)
        if (slots[i].farewell && slots[i].process == getpid())
            slots[i].farewell(slots[i].record);
    pthread_mutex_unlock(&slots_lock);
}

static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    const char *suffix = length > 3 ? name + length - 3 : "";
    return strcmp(suffix, "KHR") == 0 || strcmp(suffix, "EXT") == 0 ? length - 3 : length;
}

PFN_vkVoidFunction hook_find(const Hook *hooks, const char *name)
{
    size_t length = stem_length(name);
    for (; hooks->name; hooks++)
        if (strncmp(hooks->name, name, length) == 0 && stem_length(hooks->name) == length)
            return hooks->function;
    return NULL;
}

void instance_dispatch_load(InstanceDispatch *next, PFN_vkGetInstanceProcAddr get, VkInstance instance,
                            uint32_t api_version)
{
    bool core = api_version >= VK_API_VERSION_1_1;
    next->GetInstanceProcAddr = get;
#define LOAD(name, suffix)                                                                                   \
    next->name = (PFN_vk##name##suffix)get(instance, (const char *[]){"vk" #name #suffix, "vk" #name}[core]);
    INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
}

PFN_vkVoidFunction instance_dispatch_find(const InstanceDispatch *next, VkInstance instance, const char *name)
{
#define ROW(name, suffix) {"vk" #name, (PFN_vkVoidFunction)next->name},
    const Hook loaded[] = {INSTANCE_FUNCTIONS(ROW){0}};
#undef ROW
    PFN_vkVoidFunction function = hook_find(loaded, name);
    return function ? function : next->GetInstanceProcAddr(instance, name);
}

/* The extension's name comes first, as some drivers answer to core names above the application's version. */
static PFN_vkVoidFunction either(PFN_vkGetDeviceProcAddr get, VkDevice device, const char *extension_name,
                                 const char *core_name)
{
    PFN_vkVoidFunction function = get(device, extension_name);
    return function ? function : get(device, core_name);
}

void device_dispatch_load(DeviceDispatch *next, PFN_vkGetDeviceProcAddr get, VkDevice device)
{
    next->GetDeviceProcAddr = get;
#define LOAD(name, suffix)                                                                                   \
    next->name = (PFN_vk##name##suffix)either(get, device, "vk" #name #suffix, "vk" #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}
