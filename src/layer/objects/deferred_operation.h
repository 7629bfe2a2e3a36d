/* VK_KHR_deferred_host_operations, where the driver lacks it or the device has ray tracing pipelines. Every
 * command does its work at once, so an operation never has any left. */
#ifndef COPPICE_LAYER_OBJECTS_DEFERRED_OPERATION_H
#define COPPICE_LAYER_OBJECTS_DEFERRED_OPERATION_H

#include "layer/device/device.h"

/* What a command returns once it has succeeded. `handle` may be null. */
VkResult deferred_operation_succeed(const Device *device, VkDeferredOperationKHR handle);

#endif
