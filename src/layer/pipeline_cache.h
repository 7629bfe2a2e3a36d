/* The compiled kernels, kept in the user's cache folder for all programs. Whatever goes wrong costs only
 * time. */
#ifndef COPPICE_LAYER_PIPELINE_CACHE_H
#define COPPICE_LAYER_PIPELINE_CACHE_H

#include <limits.h>
#include <vulkan/vulkan_core.h>

struct Device;

typedef struct PipelineCache {
    VkPipelineCache handle; /* null if there is none */
    size_t saved_size;      /* of the driver's data in the file */
    char path[PATH_MAX];
} PipelineCache;

void pipeline_cache_load(struct Device *device);
/* If it has grown. Any one thread may call it: it uses neither the application's allocator nor the log. */
void pipeline_cache_save(struct Device *device);
void pipeline_cache_destroy(struct Device *device);

#endif
