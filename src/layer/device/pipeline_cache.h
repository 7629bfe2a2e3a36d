/* The VkPipelineCache of the library's kernels, kept in the user's cache folder for all programs. A file that
 * cannot be read or written costs only compile time. */
#ifndef COPPICE_LAYER_DEVICE_PIPELINE_CACHE_H
#define COPPICE_LAYER_DEVICE_PIPELINE_CACHE_H

#include "layer/device/device.h"

VkResult pipeline_cache_init(Device *device);
void pipeline_cache_finish(Device *device);

/* The first call of these two reads the file, on any thread, and the others wait for it. Neither logs. */
/* VK_NULL_HANDLE if there is none. */
VkPipelineCache pipeline_cache_handle(const Device *device);
/* Whether a file has been read or written. */
bool pipeline_cache_has_data(const Device *device);

/* Writes the file if the cache has grown. Any one thread may call it: it does not log, and takes its own
 * memory from malloc. */
void pipeline_cache_save(Device *device);

#endif
