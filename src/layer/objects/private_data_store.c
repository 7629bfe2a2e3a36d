#include "layer/objects/private_data_store.h"

#include "layer/core/handle_table.h"

typedef struct PrivateValue {
    HandleEntry entry; /* by object */
    uint64_t value;
} PrivateValue;

typedef struct PrivateSlot {
    struct PrivateSlot *next;
    VkPrivateDataSlot handle;
    HandleTable values;
} PrivateSlot;

typedef struct PrivateDataStore {
    OsMutex lock;
    PrivateSlot *slots;
} PrivateDataStore;

/* The link that points to the slot, or else the one that ends the list. */
static PrivateSlot **find_slot(Device *device, VkPrivateDataSlot handle)
{
    PrivateSlot **link = &device->private_data->slots;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void free_slot(Device *device, PrivateSlot **link)
{
    PrivateSlot *slot = *link;
    *link = slot->next;
    for (PrivateValue *value; (value = handle_table_take_any(&slot->values));)
        device_free(device, value);
    device_free(device, slot);
}

VkResult private_data_init(Device *device)
{
    device->private_data = device_allocate(device, sizeof(PrivateDataStore));
    if (!device->private_data)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->private_data->lock = (OsMutex)OS_MUTEX_INIT;
    return VK_SUCCESS;
}

void private_data_finish(Device *device)
{
    while (device->private_data && device->private_data->slots)
        free_slot(device, &device->private_data->slots);
    device_free(device, device->private_data);
}

static PrivateValue *find_or_add(Device *device, VkPrivateDataSlot handle, uint64_t object)
{
    PrivateSlot **link = find_slot(device, handle);
    if (!*link) {
        if (!(*link = device_allocate_object(device, NULL, sizeof **link)))
            return NULL;
        (*link)->handle = handle;
        handle_table_init(&(*link)->values, &device->allocator);
    }
    PrivateValue *value = handle_table_find(&(*link)->values, object);
    if (value)
        return value;
    value = device_allocate_object(device, NULL, sizeof *value);
    if (value && handle_table_add(&(*link)->values, object, &value->entry) == VK_SUCCESS)
        return value;
    device_free(device, value);
    return NULL;
}

VkResult private_data_set(Device *device, VkPrivateDataSlot slot, uint64_t object, uint64_t data)
{
    os_mutex_lock(&device->private_data->lock);
    PrivateValue *value = find_or_add(device, slot, object);
    if (value)
        value->value = data;
    os_mutex_unlock(&device->private_data->lock);
    return value ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

uint64_t private_data_get(Device *device, VkPrivateDataSlot slot, uint64_t object)
{
    os_mutex_lock(&device->private_data->lock);
    PrivateSlot *found = *find_slot(device, slot);
    const PrivateValue *value = found ? handle_table_find(&found->values, object) : NULL;
    const uint64_t data = value ? value->value : 0;
    os_mutex_unlock(&device->private_data->lock);
    return data;
}

void private_data_remove_slot(Device *device, VkPrivateDataSlot slot)
{
    os_mutex_lock(&device->private_data->lock);
    PrivateSlot **link = find_slot(device, slot);
    if (*link)
        free_slot(device, link);
    os_mutex_unlock(&device->private_data->lock);
}

void private_data_remove_object(Device *device, uint64_t object)
{
    os_mutex_lock(&device->private_data->lock);
    for (PrivateSlot *slot = device->private_data->slots; slot; slot = slot->next)
        device_free(device, handle_table_take(&slot->values, object));
    os_mutex_unlock(&device->private_data->lock);
}
