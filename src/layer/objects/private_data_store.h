/* The private data of the handles that the layer made. The slots themselves are the driver's. */
#ifndef COPPICE_LAYER_OBJECTS_PRIVATE_DATA_STORE_H
#define COPPICE_LAYER_OBJECTS_PRIVATE_DATA_STORE_H

#include "layer/device/device.h"

VkResult private_data_init(Device *device);
void private_data_finish(Device *device);

VkResult private_data_set(Device *device, VkPrivateDataSlot slot, uint64_t object, uint64_t data);
/* 0 if it was never set. */
uint64_t private_data_get(Device *device, VkPrivateDataSlot slot, uint64_t object);

void private_data_remove_slot(Device *device, VkPrivateDataSlot slot);
void private_data_remove_object(Device *device, uint64_t object);

#endif
