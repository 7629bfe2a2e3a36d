#ifndef COPPICE_LAYER_OBJECTS_LAYER_HANDLE_H
#define COPPICE_LAYER_OBJECTS_LAYER_HANDLE_H

#include "layer/device/device.h"

/* Whether the layer made this handle, which then means nothing to the driver. */
bool is_layer_handle(Device *device, VkObjectType type, uint64_t object);

#endif
