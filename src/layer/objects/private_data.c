/* Sends private data to our store if the layer made the handle, and otherwise to the driver. */
#include "layer/core/hook.h"
#include "layer/objects/layer_handle.h"
#include "layer/objects/private_data_store.h"

static VKAPI_ATTR VkResult VKAPI_CALL set_data(VkDevice handle, VkObjectType type, uint64_t object,
                                               VkPrivateDataSlot slot, uint64_t data)
{
    Device *device = device_of(handle);
    if (is_layer_handle(device, type, object))
        return private_data_set(device, slot, object, data);
    return device->next.SetPrivateData(handle, type, object, slot, data);
}

static VKAPI_ATTR void VKAPI_CALL get_data(VkDevice handle, VkObjectType type, uint64_t object,
                                           VkPrivateDataSlot slot, uint64_t *data)
{
    Device *device = device_of(handle);
    if (is_layer_handle(device, type, object))
        *data = private_data_get(device, slot, object);
    else
        device->next.GetPrivateData(handle, type, object, slot, data);
}

static VKAPI_ATTR void VKAPI_CALL destroy_slot(VkDevice handle, VkPrivateDataSlot slot,
                                               const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(handle);
    private_data_remove_slot(device, slot);
    device->next.DestroyPrivateDataSlot(handle, slot, allocator);
}

const Hook private_data_hooks[] = {
    HOOK(vkSetPrivateData, set_data),
    HOOK(vkGetPrivateData, get_data),
    HOOK(vkDestroyPrivateDataSlot, destroy_slot),
    {0},
};
