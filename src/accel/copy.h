/* For the layer, which knows more of a structure than the library's callers tell. */
#ifndef COPPICE_ACCEL_COPY_H
#define COPPICE_ACCEL_COPY_H

#include "coppice/coppice.h"

/* As coppice_cmd_serialize, but sooner done for a small `max_size`: the bytes of the structure's storage. */
VkResult accel_cmd_serialize(CoppiceRecorder *recorder, VkDeviceAddress structure, VkDeviceSize max_size,
                             VkDeviceAddress data);

#endif
