/* Private data on the handles that we made. The slots themselves are the driver's. */
#include "layer/device.h"

typedef struct PrivateValue {
    HandleEntry entry; /* by object */
    uint64_t value;
} PrivateValue;

typedef struct PrivateSlot {
    struct PrivateSlot *next;
    VkPrivateDataSlot handle;
    HandleTable values;
} PrivateSlot;

/* The link that points to the slot, or else the one that ends the list. */
static PrivateSlot **find_slot(Device *device, VkPrivateDataSlot handle)
{
    PrivateSlot **link = &device->private_slots;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void free_slot(Device *device, PrivateSlot **link)
{
    PrivateSlot *slot = *link;
    *link = slot->next;
    for (PrivateValue *value; (value = handle_table_take_any(&slot->values));)
        host_free(&device->allocator, value);
    host_free(&device->allocator, slot);
}

void private_data_forget(Device *device, uint64_t object)
{
    pthread_mutex_lock(&device->lock);
    for (PrivateSlot *slot = device->private_slots; slot; slot = slot->next)
        host_free(&device->allocator, handle_table_take(&slot->values, object));
    pthread_mutex_unlock(&device->lock);
}

void private_data_finish(Device *device)
{
    while (device->private_slots)
        free_slot(device, &device->private_slots);
}

static PrivateValue *find_or_add(Device *device, VkPrivateDataSlot handle, uint64_t object)
{
    PrivateSlot **link = find_slot(device, handle);
    if (!*link) {
        if (!(*link = device_new_object(device, NULL, sizeof **link)))
            return NULL;
        (*link)->handle = handle;
        handle_table_init(&(*link)->values, &device->allocator);
    }
    PrivateValue *value = handle_table_find(&(*link)->values, object);
    if (value)
        return value;
    value = device_new_object(device, NULL, sizeof *value);
    if (value && handle_table_add(&(*link)->values, object, &value->entry) == VK_SUCCESS)
        return value;
    host_free(&device->allocator, value);
    return NULL;
}

static VkResult set_data(VkDevice handle, VkObjectType type, uint64_t object, VkPrivateDataSlot slot,
                         uint64_t data)
{
    Device *device = device_of(handle);
    if (!device_owns(device, type, object))
        return device->next.SetPrivateData(handle, type, object, slot, data);
    pthread_mutex_lock(&device->lock);
    PrivateValue *value = find_or_add(device, slot, object);
    if (value)
        value->value = data;
    pthread_mutex_unlock(&device->lock);
    return value ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void get_data(VkDevice handle, VkObjectType type, uint64_t object, VkPrivateDataSlot slot,
                     uint64_t *data)
{
    Device *device = device_of(handle);
    if (!device_owns(device, type, object)) {
        device->next.GetPrivateData(handle, type, object, slot, data);
        return;
    }
    pthread_mutex_lock(&device->lock);
    PrivateSlot *ours = *find_slot(device, slot);
    const PrivateValue *value = ours ? handle_table_find(&ours->values, object) : NULL;
    *data = value ? value->value : 0;
    pthread_mutex_unlock(&device->lock);
}

static void destroy_slot(VkDevice handle, VkPrivateDataSlot slot, const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(handle);
    pthread_mutex_lock(&device->lock);
    PrivateSlot **link = find_slot(device, slot);
    if (*link)
        free_slot(device, link);
    pthread_mutex_unlock(&device->lock);
    device->next.DestroyPrivateDataSlot(handle, slot, allocator);
}

const Hook private_data_hooks[] = {
    HOOK(vkSetPrivateData, set_data),
    HOOK(vkGetPrivateData, get_data),
    HOOK(vkDestroyPrivateDataSlot, destroy_slot),
    {0},
};
